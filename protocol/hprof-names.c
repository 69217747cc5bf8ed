/* hprof-names.c: keeps the bodies of a dump's naming records, and finds them by their keys. */
#include <sonde/hprof.h>

#include <stdlib.h>

#include <sonde/index.h>
#include <sonde/text.h>

struct SondeHprofNames {
    unsigned id_size;
    SONDE_ARRAY(uint8_t) bodies;
    /* Each gives an offset in `bodies`, which is never 0. */
    SondeIndex texts, classes_by_id, classes_by_serial, frames, traces;
};

SondeHprofNames *sonde_hprof_names_new(unsigned id_size)
{
    SondeHprofNames *names = calloc(1, sizeof *names);
    if (!names || !SONDE_PUSH(names->bodies, 0)) {
        free(names);
        return nullptr;
    }
    names->id_size = id_size;
    return names;
}

void sonde_hprof_names_free(SondeHprofNames *names)
{
    if (!names)
        return;
    free(names->bodies.items);
    sonde_index_clear(&names->texts);
    sonde_index_clear(&names->classes_by_id);
    sonde_index_clear(&names->classes_by_serial);
    sonde_index_clear(&names->frames);
    sonde_index_clear(&names->traces);
    free(names);
}

bool sonde_hprof_is_name(uint8_t tag)
{
    return tag == SONDE_HPROF_TEXT || tag == SONDE_HPROF_LOAD_CLASS || tag == SONDE_HPROF_FRAME ||
           tag == SONDE_HPROF_TRACE;
}

static bool is_whole(uint8_t tag, const uint8_t *body, size_t size, unsigned id)
{
    switch (tag) {
    case SONDE_HPROF_TEXT:
        return size >= id;
    case SONDE_HPROF_LOAD_CLASS:
        return size >= 2 * id + 8;
    case SONDE_HPROF_FRAME:
        return size >= 4 * id + 8;
    default:
        return size >= 12 && (size - 12) / id >= sonde_hprof_u4(body + 8);
    }
}

static bool enter(SondeHprofNames *names, uint8_t tag, uint32_t offset)
{
    uint8_t *body = names->bodies.items + offset;
    unsigned id = names->id_size;

    switch (tag) {
    case SONDE_HPROF_TEXT:
        sonde_text_clean((char *)body + id);
        return sonde_index_put(&names->texts, sonde_hprof_number(body, id), offset);
    case SONDE_HPROF_LOAD_CLASS:
        return sonde_index_put(&names->classes_by_serial, sonde_hprof_u4(body), offset) &&
               sonde_index_put(&names->classes_by_id, sonde_hprof_number(body + 4, id), offset);
    case SONDE_HPROF_FRAME:
        return sonde_index_put(&names->frames, sonde_hprof_number(body, id), offset);
    default:
        return sonde_index_put(&names->traces, sonde_hprof_u4(body), offset);
    }
}

void sonde_hprof_names_expect(SondeHprofNames *names, size_t n_texts, size_t bytes)
{
    /* The sixteenth is for the records of classes and frames. */
    if (bytes < UINT32_MAX && SONDE_RESERVE(names->bodies, bytes + bytes / 16 + n_texts))
        sonde_index_reserve(&names->texts, n_texts);
}

int sonde_hprof_names_add(SondeHprofNames *names, uint8_t tag, const uint8_t *body, size_t size)
{
    size_t offset = names->bodies.n;

    if (!is_whole(tag, body, size, names->id_size))
        return -EBADMSG;
    if (offset + size >= UINT32_MAX || !SONDE_RESERVE(names->bodies, offset + size + 1))
        return -ENOMEM;
    memcpy(names->bodies.items + offset, body, size);
    names->bodies.n += size + 1; /* the zero that ends a text */
    return enter(names, tag, offset) ? 0 : -ENOMEM;
}

static const uint8_t *find(const SondeHprofNames *names, const SondeIndex *index, uint64_t key)
{
    uint32_t offset = sonde_index_get(index, key);

    return offset ? names->bodies.items + offset : nullptr;
}

const char *sonde_hprof_text(const SondeHprofNames *names, uint64_t id)
{
    const uint8_t *body = find(names, &names->texts, id);

    return body ? (const char *)body + names->id_size : "";
}

static const char *text_at(const SondeHprofNames *names, const uint8_t *id)
{
    return sonde_hprof_text(names, sonde_hprof_number(id, names->id_size));
}

static const char *class_name(const SondeHprofNames *names, const SondeIndex *index, uint64_t key)
{
    const uint8_t *body = find(names, index, key);

    return body ? text_at(names, body + 8 + names->id_size) : "";
}

const char *sonde_hprof_class_name(const SondeHprofNames *names, uint64_t class_id)
{
    return class_name(names, &names->classes_by_id, class_id);
}

size_t sonde_hprof_trace_depth(const SondeHprofNames *names, uint32_t trace)
{
    const uint8_t *body = find(names, &names->traces, trace);

    return body ? sonde_hprof_u4(body + 8) : 0;
}

SondeHprofFrame sonde_hprof_trace_frame(const SondeHprofNames *names, uint32_t trace, size_t depth)
{
    const unsigned id = names->id_size;
    const uint8_t *body = nullptr;

    if (depth < sonde_hprof_trace_depth(names, trace)) {
        const uint8_t *ids = find(names, &names->traces, trace) + 12;
        body = find(names, &names->frames, sonde_hprof_number(ids + depth * id, id));
    }
    if (!body)
        return (SondeHprofFrame){"", "", "", "", 0};
    return (SondeHprofFrame){
        .class_name = class_name(names, &names->classes_by_serial, sonde_hprof_u4(body + 4 * id)),
        .method = text_at(names, body + id),
        .signature = text_at(names, body + 2 * id),
        .file = text_at(names, body + 3 * id),
        .line = (int32_t)sonde_hprof_u4(body + 4 * id + 4)};
}
