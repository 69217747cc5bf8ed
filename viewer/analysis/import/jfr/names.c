/* names.c: moves a chunk's constants into the dictionary, each when an event first uses it. */
#include <sonde/text.h>

#include "importer.h"

/* What async-profiler gives a function that is not Java. */
#define NO_DESCRIPTOR "()L;"
#define MAX_LINE 0xffffff

typedef uint32_t Convert(JfrImporter *importer, const JfrRecord *record, JfrSlot slot);

/* Ids of different kinds share a type's index only in a damaged file, where `kind` parts them. */
static inline uint32_t once(JfrImporter *importer, const JfrRecord *record, JfrSlot slot,
                            Convert *convert, unsigned kind)
{
    const JfrField *field = record->type->slots[slot];
    if (!field)
        return 0;
    if (!field->pooled)
        return convert(importer, record, slot);

    uint32_t known = sonde_index_get(&field->type->imported, record->values[slot]);
    if (known && known % 8 == kind)
        return known / 8;

    uint32_t id = convert(importer, record, slot);
    if (id < UINT32_MAX / 8)
        sonde_index_put(&field->type->imported, record->values[slot], id * 8 + kind);
    return id;
}

enum {
    AS_STRING = 1,
    AS_CLASS,
    AS_THREAD,
    AS_METHOD,
    AS_KIND,
    AS_STACK
};

static uint32_t convert_string(JfrImporter *importer, const JfrRecord *record, JfrSlot slot)
{
    g_autofree char *text = jfr_text(importer->chunk, record, slot);
    return sonde_dictionary_string(importer->dictionary, text);
}

uint32_t jfr_string(JfrImporter *importer, const JfrRecord *event, JfrSlot slot)
{
    return once(importer, event, slot, convert_string, AS_STRING);
}

static char *java_name(const char *internal)
{
    size_t size = 2 * strlen(internal) + 16;
    return sonde_class_name(internal, g_malloc(size), size);
}

static uint32_t convert_class(JfrImporter *importer, const JfrRecord *record, JfrSlot slot)
{
    g_autofree char *internal = jfr_text(importer->chunk, record, slot);
    g_autofree char *name = java_name(internal);
    return sonde_dictionary_string(importer->dictionary, name);
}

uint32_t jfr_class(JfrImporter *importer, const JfrRecord *event, JfrSlot slot)
{
    return once(importer, event, slot, convert_class, AS_CLASS);
}

static uint32_t convert_thread(JfrImporter *importer, const JfrRecord *record, JfrSlot slot)
{
    JfrRecord entry;
    if (!jfr_follow(importer->chunk, record, slot, &entry))
        return 0;

    g_autofree char *java = jfr_text(importer->chunk, &entry, JFR_JAVA_NAME);
    g_autofree char *os = jfr_text(importer->chunk, &entry, JFR_OS_NAME);
    int64_t ids[] = {MAX(jfr_number(&entry, JFR_OS_THREAD_ID), 0),
                     jfr_number(&entry, JFR_JAVA_THREAD_ID)};
    bool is_virtual = jfr_number(&entry, JFR_VIRTUAL) > 0;
    SondeThread thread = {
        .key = sonde_hash(ids, sizeof ids) | 1,
        .name = *java        ? java
                : is_virtual ? "[virtual threads]"
                             : os,
        .tid = ids[0],
        .kind = is_virtual ? SONDE_THREAD_VIRTUAL
                : *java    ? SONDE_THREAD_JAVA
                           : SONDE_THREAD_NATIVE,
    };
    return sonde_dictionary_thread(importer->dictionary, &thread);
}

uint32_t jfr_thread(JfrImporter *importer, const JfrRecord *event, JfrSlot slot)
{
    return once(importer, event, slot, convert_thread, AS_THREAD);
}

static uint32_t convert_method(JfrImporter *importer, const JfrRecord *frame, JfrSlot slot)
{
    JfrRecord method;
    if (!jfr_follow(importer->chunk, frame, slot, &method))
        return 0;

    g_autofree char *holder = jfr_text(importer->chunk, &method, JFR_TYPE);
    g_autofree char *name = jfr_text(importer->chunk, &method, JFR_NAME);
    g_autofree char *descriptor = jfr_text(importer->chunk, &method, JFR_DESCRIPTOR);
    g_autofree char *class_name = java_name(holder);
    if (!*name)
        return 0;
    if (!*holder || g_str_equal(descriptor, NO_DESCRIPTOR))
        return sonde_dictionary_method(importer->dictionary, NULL, name, NULL, holder);
    return sonde_dictionary_method(importer->dictionary, class_name, name, descriptor, NULL);
}

static uint32_t convert_kind(JfrImporter *importer, const JfrRecord *frame, JfrSlot slot)
{
    static const char *const descriptions[] = {[SONDE_FRAME_INTERPRETED] = "Interpreted",
                                               [SONDE_FRAME_C1] = "C1 compiled",
                                               [SONDE_FRAME_INLINED] = "Inlined",
                                               [SONDE_FRAME_JVM] = "C++",
                                               [SONDE_FRAME_KERNEL] = "Kernel"};
    g_autofree char *description = jfr_text(importer->chunk, frame, slot);

    for (size_t kind = 0; kind < G_N_ELEMENTS(descriptions); kind++)
        if (g_strcmp0(descriptions[kind], description) == 0)
            return kind;
    return SONDE_FRAME_JAVA;
}

static uint32_t convert_frame(JfrImporter *importer, const JfrRecord *frame)
{
    uint32_t method = once(importer, frame, JFR_METHOD, convert_method, AS_METHOD);
    SondeFrameKind kind = once(importer, frame, JFR_TYPE, convert_kind, AS_KIND);
    int64_t line = jfr_number(frame, JFR_LINE_NUMBER);

    if (!method)
        return sonde_dictionary_note(importer->dictionary, "[unknown]");
    /* The JDK calls a native Java method's frame "Native" too, so the class decides. */
    if (!importer->dictionary->methods.items[method].class_name && kind <= SONDE_FRAME_INLINED)
        kind = SONDE_FRAME_NATIVE;
    return sonde_dictionary_frame(importer->dictionary, method,
                                  line > 0 && line <= MAX_LINE ? line : 0, kind);
}

/* A chunk repeats few frames many times, so they are known by their bytes. */
static uint32_t read_frame(JfrImporter *importer, const JfrType *type, JfrCursor *cursor)
{
    JfrCursor start = *cursor;
    JfrRecord frame;

    if (!type->n_varints)
        return jfr_read_record(importer->chunk, type, cursor, &frame) ? convert_frame(importer, &frame) : 0;

    jfr_skip_varints(cursor, type->n_varints);
    uint64_t key = sonde_hash(start.at, cursor->at - start.at);
    uint32_t id = sonde_index_get(&importer->frames, key);
    if (!id && jfr_read_record(importer->chunk, type, &start, &frame))
        sonde_index_put(&importer->frames, key, id = convert_frame(importer, &frame));
    return id;
}

static uint32_t convert_stack(JfrImporter *importer, const JfrRecord *event, JfrSlot slot)
{
    JfrRecord trace;
    if (!jfr_follow(importer->chunk, event, slot, &trace))
        return 0;
    const JfrField *frames = trace.type->slots[JFR_FRAMES];
    if (!frames || !frames->array || frames->pooled || frames->type->kind != JFR_KIND_STRUCT)
        return 0;

    JfrCursor cursor = jfr_cursor_at(importer->chunk, trace.values[JFR_FRAMES]);
    size_t length = jfr_count(&cursor), n = 0;
    uint32_t *path = (uint32_t *)g_array_set_size(importer->path, length + 1)->data;
    while (n < length && (path[n] = read_frame(importer, frames->type, &cursor)))
        n++;
    if (jfr_number(&trace, JFR_TRUNCATED) > 0)
        path[n++] = sonde_dictionary_note(importer->dictionary, "[truncated]");
    return sonde_dictionary_stack(importer->dictionary, path, n);
}

uint32_t jfr_stack(JfrImporter *importer, const JfrRecord *event)
{
    return once(importer, event, JFR_STACK_TRACE, convert_stack, AS_STACK);
}
