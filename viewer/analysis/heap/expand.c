#include "expand.h"

#include <sonde/index.h>
#include <sonde/text.h>

#include "engine/outline.h"
#include "hprof-writer.h"

#define STEP_VALUES (SONDE_HPROF_WRITER_STEP / 32)
#define MOST_PLAIN_BYTES (UINT32_MAX - 64) /* longer arrays are cut, as the JVM cuts them */
#define PART_BYTES (2u << 20)
#define MOST_DEPTH 1000
#define NO_TRACE INT32_MAX /* an empty one, which other tools look up for every object */

typedef struct {
    uint64_t id, super;
    uint8_t element_type;
    SONDE_ARRAY(uint8_t) own_types;
    /* From its first instance on. 0 stands for a reference. */
    SONDE_ARRAY(uint8_t) widths;
    uint32_t body_bytes;
    int is_flat; /* atomic */
} Class;

struct SondeGraphDefinitions {
    SONDE_ARRAY(Class) classes;
    SondeIndex class_by_id;
    GHashTable *text_ids;
    GHashTable *serials; /* by a class's name, for frames */
    uint32_t n_serials;
    uint64_t n_frames;
    SondeLock flattening;
};

typedef struct {
    SondeColumns in;
    /* Plain HPROF takes two passes, each of which sends the other's records to nowhere. */
    SondeHprofWriter *names, *dump;
    bool plain;
    SondeGraphDefinitions *known;
    SondeGraphMark mark; /* the next */
    char text[UINT16_MAX + 1];
} Expander;

static uint64_t detail(Expander *expander)
{
    return sonde_columns_number(&expander->in, SONDE_GRAPH_DETAILS);
}

static uint64_t reference(Expander *expander)
{
    return sonde_columns_reference(&expander->in, false);
}

/* Lasts until the next one. */
static const char *read_text(Expander *expander)
{
    const uint16_t size = detail(expander);

    sonde_columns_bytes(&expander->in, SONDE_GRAPH_TEXTS, expander->text, size);
    expander->text[size] = '\0';
    return expander->text;
}

/* A text is written when it is first used. */
static uint64_t text_id(Expander *expander, const char *text)
{
    uint64_t id = GPOINTER_TO_SIZE(g_hash_table_lookup(expander->known->text_ids, text));
    if (id)
        return id;

    id = g_hash_table_size(expander->known->text_ids) + 1;
    g_hash_table_insert(expander->known->text_ids, g_strdup(text), GSIZE_TO_POINTER(id));
    sonde_hprof_writer_top(expander->names, SONDE_HPROF_TEXT, 8 + strlen(text));
    sonde_hprof_put(expander->names, id, 8);
    expander->names->at = mempcpy(expander->names->at, text, strlen(text));
    return id;
}

static void expand_layout(Expander *expander)
{
    const unsigned n = sizeof(SondeLayout) / sizeof(uint32_t);

    if (!expander->plain)
        sonde_hprof_writer_top(expander->names, SONDE_HPROF_LAYOUT, sizeof(SondeLayout));
    for (unsigned i = 0; i < n; i++) {
        uint64_t value = detail(expander);
        if (!expander->plain)
            sonde_hprof_put(expander->names, value, 4);
    }
}

static uint32_t load_class(Expander *expander, uint64_t id, const char *name)
{
    SondeHprofWriter *out = expander->names;
    const uint64_t name_id = text_id(expander, name);

    sonde_hprof_writer_top(out, SONDE_HPROF_LOAD_CLASS, 24);
    sonde_hprof_put(out, ++expander->known->n_serials, 4);
    sonde_hprof_put(out, id, 8);
    sonde_hprof_put(out, NO_TRACE, 4);
    sonde_hprof_put(out, name_id, 8);
    g_hash_table_insert(expander->known->serials, g_strdup(name),
                        GUINT_TO_POINTER(expander->known->n_serials));
    return expander->known->n_serials;
}

/* Returns the bytes that the fields take in a class record. */
static uint64_t read_fields(Expander *expander, GArray *fields, uint16_t n, bool with_values)
{
    uint64_t bytes = 0;

    for (; n && !expander->in.failed; n--) {
        SondeHprofField field = {.name = text_id(expander, read_text(expander))};
        field.type = detail(expander);
        const unsigned width = sonde_java_width(field.type, 8);
        expander->in.failed |= !width;
        if (with_values && width)
            field.value = field.type == SONDE_JAVA_OBJECT
                              ? reference(expander)
                              : sonde_columns_value(&expander->in, width);
        g_array_append_val(fields, field);
        bytes += 9 + (with_values ? width : 0);
    }
    return bytes;
}

static void put_fields(SondeHprofWriter *out, const GArray *fields, bool with_values)
{
    sonde_hprof_put(out, fields->len, 2);
    for (unsigned i = 0; i < fields->len; i++) {
        const SondeHprofField *field = &g_array_index(fields, SondeHprofField, i);
        sonde_hprof_writer_room(out);
        sonde_hprof_put(out, field->name, 8);
        sonde_hprof_put(out, field->type, 1);
        if (with_values)
            sonde_hprof_put(out, field->value, sonde_java_width(field->type, 8));
    }
}

static void remember_class(Expander *expander, Class class, const GArray *fields)
{
    for (unsigned i = 0; i < fields->len; i++)
        SONDE_APPEND(class.own_types, g_array_index(fields, SondeHprofField, i).type);
    SONDE_APPEND(expander->known->classes, class);
    if (!sonde_index_put(&expander->known->class_by_id, class.id, expander->known->classes.n))
        abort();
}

static void expand_class(Expander *expander)
{
    SondeHprofWriter *out = expander->dump;
    g_autoptr(GArray) statics = g_array_new(FALSE, FALSE, sizeof(SondeHprofField));
    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(SondeHprofField));
    Class class = {.id = sonde_columns_id(&expander->in)};
    g_autofree char *name = g_strdup(read_text(expander));
    uint64_t links[6] = {}; /* superclass, loader, signers, protection domain, two reserved */

    for (int i = 0; i < 4; i++)
        links[i] = reference(expander);
    const uint32_t instance_bytes = detail(expander), class_bytes = detail(expander);
    const uint16_t n_statics = detail(expander), n_fields = detail(expander);
    uint64_t size = 22 + sizeof links + read_fields(expander, statics, n_statics, true);
    size += read_fields(expander, fields, n_fields, false);
    if (expander->in.failed)
        return;

    class.super = links[0];
    class.element_type =
        sonde_java_element_type(sonde_class_name(name, expander->text, sizeof expander->text));
    remember_class(expander, class, fields);
    load_class(expander, class.id, name);

    sonde_hprof_writer_start(out, SONDE_HPROF_CLASS, size);
    sonde_hprof_put(out, class.id, 8);
    sonde_hprof_put(out, NO_TRACE, 4);
    for (size_t i = 0; i < G_N_ELEMENTS(links); i++)
        sonde_hprof_put(out, links[i], 8);
    sonde_hprof_put(out, instance_bytes, 4);
    sonde_hprof_put(out, 0, 2);
    put_fields(out, statics, true);
    put_fields(out, fields, false);
    if (!expander->plain) {
        sonde_hprof_writer_start(out, SONDE_HPROF_CLASS_SIZES, 16);
        sonde_hprof_put(out, class.id, 8);
        sonde_hprof_put(out, instance_bytes, 4);
        sonde_hprof_put(out, class_bytes, 4);
    }
}

static void put_root(SondeHprofWriter *out, uint8_t kind, uint64_t id, uint32_t thread,
                     uint32_t frame)
{
    const bool has_frame =
        kind == SONDE_ROOT_JNI_LOCAL || kind == SONDE_ROOT_JAVA_LOCAL || kind == SONDE_ROOT_THREAD;
    const bool has_thread =
        has_frame || kind == SONDE_ROOT_NATIVE_STACK || kind == SONDE_ROOT_THREAD_BLOCK;

    sonde_hprof_writer_start(out, kind && kind <= SONDE_ROOT_THREAD ? kind : SONDE_ROOT_UNKNOWN,
                             16);
    sonde_hprof_put(out, id, 8);
    if (kind == SONDE_ROOT_JNI_GLOBAL)
        sonde_hprof_put(out, 0, 8);
    if (has_thread)
        sonde_hprof_put(out, thread, 4);
    if (has_frame)
        sonde_hprof_put(out, frame, 4);
}

static void expand_root(Expander *expander)
{
    const uint64_t id = sonde_columns_id(&expander->in);
    const uint8_t kind = detail(expander);
    const uint32_t thread = detail(expander), frame = detail(expander);

    if (!expander->in.failed)
        put_root(expander->dump, kind, id, thread,
                 kind == SONDE_ROOT_THREAD && !frame ? NO_TRACE : frame);
}

static void expand_frame(Expander *expander)
{
    SondeHprofWriter *out = expander->names;
    const char *class_name = read_text(expander);
    uint32_t serial = GPOINTER_TO_UINT(g_hash_table_lookup(expander->known->serials, class_name));
    uint64_t texts[3]; /* method, signature, file */

    /* No object has an odd id. */
    if (!serial)
        serial = load_class(expander, expander->known->n_serials * UINT64_C(2) + 1, class_name);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        texts[i] = text_id(expander, read_text(expander));

    sonde_hprof_writer_top(out, SONDE_HPROF_FRAME, 16 + sizeof texts);
    sonde_hprof_put(out, ++expander->known->n_frames, 8);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        sonde_hprof_put(out, texts[i], 8);
    sonde_hprof_put(out, serial, 4);
    sonde_hprof_put(out, detail(expander), 4);
}

static void put_trace(Expander *expander, uint32_t number, uint64_t first_frame)
{
    SondeHprofWriter *out = expander->names;
    const uint32_t depth = MIN(expander->known->n_frames - first_frame, SONDE_HPROF_MAX_PEEK / 16);

    sonde_hprof_writer_top(out, SONDE_HPROF_TRACE, 12 + 8 * depth);
    sonde_hprof_put(out, number, 4);
    sonde_hprof_put(out, 0, 4);
    sonde_hprof_put(out, depth, 4);
    for (uint32_t i = 1; i <= depth; i++) {
        sonde_hprof_writer_room(out);
        sonde_hprof_put(out, first_frame + i, 8);
    }
}

static void expand_trace(Expander *expander)
{
    const uint32_t number = detail(expander);
    const uint64_t first_frame = expander->known->n_frames;

    for (uint32_t n = detail(expander); n && !expander->in.failed; n--)
        expand_frame(expander);
    put_trace(expander, number, first_frame);
}

static void expand_allocation(Expander *expander)
{
    const uint64_t id = sonde_columns_id(&expander->in);
    const uint32_t trace = detail(expander), collections = detail(expander);
    const uint64_t age_ns = detail(expander);

    if (expander->plain || expander->in.failed)
        return;
    sonde_hprof_writer_start(expander->dump, SONDE_HPROF_ALLOCATION, 24);
    sonde_hprof_put(expander->dump, id, 8);
    sonde_hprof_put(expander->dump, trace, 4);
    sonde_hprof_put(expander->dump, collections, 4);
    sonde_hprof_put(expander->dump, age_ns, 8);
}

static void flatten(Expander *expander, Class *class)
{
    SONDE_HOLD(&expander->known->flattening);
    const Class *level = g_atomic_int_get(&class->is_flat) ? nullptr : class;

    for (int depth = 0; level && depth < MOST_DEPTH; depth++) {
        for (size_t i = 0; i < level->own_types.n; i++) {
            SONDE_APPEND(class->widths, sonde_java_width(level->own_types.items[i], 0));
            class->body_bytes += sonde_java_width(level->own_types.items[i], 8);
        }
        uint32_t super =
            level->super ? sonde_index_get(&expander->known->class_by_id, level->super) : 0;
        level = super ? &expander->known->classes.items[super - 1] : nullptr;
    }
    g_atomic_int_set(&class->is_flat, true);
}

/* Only the first `kept` of the `n` are written. */
static void copy_references(Expander *expander, uint32_t n, uint32_t kept, bool in_array)
{
    for (uint32_t i = 0; i < n && !expander->in.failed; i++) {
        const uint64_t id = sonde_columns_reference(&expander->in, in_array);
        if (i % STEP_VALUES == STEP_VALUES - 1)
            sonde_hprof_writer_room(expander->dump);
        if (i < kept)
            sonde_hprof_put(expander->dump, id, 8);
    }
}

static void expand_instance(Expander *expander, Class *class, uint64_t id, bool sized)
{
    SondeColumns *in = &expander->in;
    SondeHprofWriter *out = expander->dump;
    const uint64_t bytes = sized ? sonde_columns_number(in, SONDE_GRAPH_LENGTHS) : 0;
    const uint32_t n_more =
        sized ? sonde_columns_number(in, SONDE_GRAPH_LENGTHS) & INT32_MAX >> 3 : 0;

    if (!g_atomic_int_get(&class->is_flat))
        flatten(expander, class);
    sized &= !expander->plain;
    const uint32_t body_bytes = class->body_bytes + (sized ? 8 * n_more : 0);
    sonde_hprof_writer_start(out, sized ? SONDE_HPROF_SIZED_INSTANCE : SONDE_HPROF_INSTANCE,
                             24 + (uint64_t)body_bytes);
    sonde_hprof_put(out, id, 8);
    sonde_hprof_put(out, sized ? bytes / 8 : NO_TRACE, 4);
    sonde_hprof_put(out, class->id, 8);
    sonde_hprof_put(out, body_bytes, 4);
    for (size_t i = 0; i < class->widths.n; i++) {
        const unsigned width = class->widths.items[i];
        if (G_UNLIKELY(i % STEP_VALUES == STEP_VALUES - 1))
            sonde_hprof_writer_room(out);
        if (width)
            sonde_hprof_put(out, sonde_columns_value(in, width), width);
        else
            sonde_hprof_put(out, reference(expander), 8);
    }
    if (sized)
        copy_references(expander, n_more, n_more, false);
    /* The JVM's own dumps give a parked thread's locals as roots too. */
    for (uint32_t i = 0; !sized && i < n_more && !in->failed; i++)
        put_root(out, SONDE_ROOT_UNKNOWN, reference(expander), 0, 0);
}

static void copy_elements(Expander *expander, uint64_t size, uint64_t kept, unsigned width,
                          bool withheld)
{
    SondeHprofWriter *out = expander->dump;

    for (uint64_t done = 0, step; done < size && !expander->in.failed; done += step) {
        step = MIN(size - done, SONDE_HPROF_WRITER_STEP / 2);
        if (done)
            sonde_hprof_writer_room(out);
        if (withheld)
            memset(out->at, 0, step);
        else
            sonde_columns_bytes(&expander->in, SONDE_GRAPH_ELEMENTS, out->at, step);
        if (width > 1)
            sonde_hprof_swap(out->at, out->at, step, width);
        out->at += MIN(step, kept - MIN(kept, done));
    }
}

static void expand_array(Expander *expander, const Class *class, uint64_t id, bool withheld)
{
    SondeHprofWriter *out = expander->dump;
    const uint32_t length = sonde_columns_number(&expander->in, SONDE_GRAPH_LENGTHS) & INT32_MAX;
    const bool objects = class->element_type == SONDE_JAVA_OBJECT;
    const bool hashed = withheld && !objects && !expander->plain;
    const uint64_t width = sonde_java_width(class->element_type, 8);
    const uint32_t kept = expander->plain ? MIN(length, MOST_PLAIN_BYTES / width) : length;
    uint64_t hash;

    sonde_hprof_writer_start(out,
                             objects  ? SONDE_HPROF_OBJECT_ARRAY
                             : hashed ? SONDE_HPROF_HASHED_ARRAY
                                      : SONDE_HPROF_PRIMITIVE_ARRAY,
                             (objects ? 24 : 17) + (hashed ? sizeof hash : kept * width));
    sonde_hprof_put(out, id, 8);
    sonde_hprof_put(out, NO_TRACE, 4);
    sonde_hprof_put(out, kept, 4);
    if (objects) {
        sonde_hprof_put(out, class->id, 8);
        copy_references(expander, length, kept, true);
        return;
    }
    sonde_hprof_put(out, class->element_type, 1);
    if (withheld)
        sonde_columns_bytes(&expander->in, SONDE_GRAPH_ELEMENTS, &hash, sizeof hash);
    if (hashed)
        sonde_hprof_put(out, hash, sizeof hash);
    else
        copy_elements(expander, length * width, kept * width, width, withheld);
}

static void expand_object(Expander *expander, uint64_t record)
{
    if (record / 2 >= expander->known->classes.n) {
        expander->in.failed = true;
        return;
    }
    Class *class = &expander->known->classes.items[record / 2];
    const uint64_t id = sonde_columns_id(&expander->in);

    if (class->element_type)
        expand_array(expander, class, id, record % 2);
    else
        expand_instance(expander, class, id, record % 2);
    if (expander->in.failed)
        sonde_hprof_writer_retract(expander->dump);
}

/* Returns whether another part follows. */
static bool expand_part(Expander *expander)
{
    static void (*const expanders[SONDE_GRAPH_FIRST_OBJECT])(Expander *) = {
        [SONDE_GRAPH_LAYOUT] = expand_layout,
        [SONDE_GRAPH_CLASS] = expand_class,
        [SONDE_GRAPH_ROOT] = expand_root,
        [SONDE_GRAPH_TRACE] = expand_trace,
        [SONDE_GRAPH_ALLOCATION] = expand_allocation};
    SondeHprofWriter *out = expander->dump;
    SondeGraphMark *mark = &expander->mark;
    const uint64_t end = out->offset + PART_BYTES;

    mark->follows_definitions = !out->offset;
    if (!out->offset)
        put_trace(expander, NO_TRACE, 0);
    while (!out->status && !expander->in.failed && sonde_hprof_writer_tell(out) < end) {
        const uint64_t record = sonde_columns_number(&expander->in, SONDE_GRAPH_RECORDS);
        if (G_LIKELY(record >= SONDE_GRAPH_FIRST_OBJECT)) {
            expand_object(expander, record - SONDE_GRAPH_FIRST_OBJECT);
            continue;
        }
        mark->follows_definitions = true;
        if (record == SONDE_GRAPH_END) {
            if ((mark->is_end = !expander->in.failed))
                sonde_hprof_writer_top(out, SONDE_HPROF_DUMP_END, 0);
            break;
        }
        if (expanders[record])
            expanders[record](expander);
        else
            read_text(expander);
    }
    sonde_hprof_writer_flush(out);
    return !out->status && !expander->in.failed && !mark->is_end;
}

SondeGraphDefinitions *sonde_graph_definitions_new(void)
{
    SondeGraphDefinitions *known = g_new0(SondeGraphDefinitions, 1);

    known->text_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    known->serials = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    return known;
}

void sonde_graph_definitions_free(SondeGraphDefinitions *known)
{
    for (size_t i = 0; i < known->classes.n; i++) {
        free(known->classes.items[i].own_types.items);
        free(known->classes.items[i].widths.items);
    }
    free(known->classes.items);
    sonde_index_clear(&known->class_by_id);
    g_hash_table_unref(known->text_ids);
    g_hash_table_unref(known->serials);
    g_free(known);
}

static Expander *new_expander(const SondeExpansion *expansion, SondeGraphDefinitions *known,
                              SondeHprofWriter *out, const SondeWatch *watch)
{
    Expander *expander = g_new0(Expander, 1);

    sonde_columns_init(&expander->in, expansion->blocks, expansion->n_blocks, watch);
    expander->names = expander->dump = out;
    expander->plain = expansion->plain;
    expander->known = known;
    return expander;
}

int sonde_graph_expand_part(const SondeExpansion *expansion, SondeGraphDefinitions *definitions,
                            const SondeGraphMark *mark, const SondeWatch *watch)
{
    SondeHprofWriter file;
    g_autofree Expander *expander = new_expander(expansion, definitions, &file, watch);

    sonde_hprof_writer_init(&file, expansion->fd, mark->offset, expansion->epoch_ms);
    file.seeks = true;
    sonde_columns_seek(&expander->in, &mark->place);
    expand_part(expander);
    sonde_columns_clear(&expander->in);

    int err = sonde_hprof_writer_end(&file);
    return !err && expander->in.failed ? -EBADMSG : err;
}

static void pass_mark(Expander *expander, const SondeExpansion *expansion)
{
    if (!expansion->on_mark)
        return;
    expander->mark.offset = expander->dump->offset;
    sonde_columns_tell(&expander->in, &expander->mark.place);
    expansion->on_mark(expansion->data, &expander->mark);
}

/* Returns the version of the graph's last block. */
static uint32_t expand_once(const SondeExpansion *expansion, const SondeWatch *watch,
                            SondeHprofWriter *names, SondeHprofWriter *dump)
{
    g_autofree Expander *expander =
        new_expander(expansion, sonde_graph_definitions_new(), dump, watch);

    expander->names = names;
    do
        pass_mark(expander, expansion);
    while (expand_part(expander));
    pass_mark(expander, expansion);
    sonde_graph_definitions_free(expander->known);
    sonde_columns_clear(&expander->in);
    return expander->in.version;
}

int sonde_graph_expand(const SondeExpansion *expansion, const SondeWatch *watch)
{
    SondeHprofWriter file, nowhere;

    sonde_hprof_writer_init(&file, expansion->fd, 0, expansion->epoch_ms);
    sonde_hprof_writer_init(&nowhere, -1, 0, 0);
    if (expansion->plain)
        expand_once(expansion, watch, &file, &nowhere);
    uint32_t version = expand_once(expansion, watch, expansion->plain ? &nowhere : &file, &file);
    sonde_hprof_writer_end(&nowhere);

    int err = sonde_hprof_writer_end(&file);
    if (g_cancellable_is_cancelled(watch->cancel))
        return -ECANCELED;
    return version > SONDE_GRAPH_VERSION ? -ENOTSUP : err;
}
