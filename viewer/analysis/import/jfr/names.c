/* names.c: moves a chunk's constants into the dictionary, each when an event first uses it. */
#include <sonde/text.h>

#include "importer.h"

/* What async-profiler gives a function that is not Java. */
#define NO_DESCRIPTOR "()L;"
#define RUN_FRAMES 8
#define MAX_LINE 0xffffff

typedef uint32_t Convert(JfrImporter *importer, const JfrRecord *record, JfrSlot slot);

/* A constant is taken as two kinds of thing only in a damaged file, where `kind` parts them. */
static inline uint32_t once(JfrImporter *importer, const JfrRecord *record, JfrSlot slot,
                            Convert *convert, unsigned kind)
{
    const JfrField *field = record->type->slots[slot];
    JfrConstant *constant =
        field && field->pooled ? jfr_constant(field->type, record->values[slot]) : nullptr;

    if (constant && constant->imported % 8 == kind)
        return constant->imported / 8;

    uint32_t id = field ? convert(importer, record, slot) : 0;
    if (constant && id < UINT32_MAX / 8)
        constant->imported = id * 8 + kind;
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
        return sonde_dictionary_method(importer->dictionary, nullptr, name, nullptr, holder);
    return sonde_dictionary_method(importer->dictionary, class_name, name, descriptor, nullptr);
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

/* A recording repeats few frames many times, so they are known by their bytes. */
static uint32_t read_frame(JfrImporter *importer, const JfrType *type, JfrCursor *cursor)
{
    JfrCursor start = *cursor;
    JfrRecord frame;

    jfr_skip_varints(cursor, type->n_varints);
    uint64_t key = sonde_hash(start.at, cursor->at - start.at);
    uint32_t id = sonde_index_get(&importer->frames, key);
    if (!id && jfr_read_record(importer->chunk, type, &start, &frame))
        sonde_index_put(&importer->frames, key, id = convert_frame(importer, &frame));
    return id;
}

/* Stacks share their outer frames, so a run of those on top of a known stack is one look-up. */
static uint32_t push_run(JfrImporter *importer, const JfrType *type, uint32_t stack, JfrCursor run)
{
    uint64_t key = sonde_hash(run.at, run.end - run.at) + stack * UINT64_C(0x9e3779b97f4a7c15);
    uint32_t known = sonde_index_get(&importer->runs, key), frames[RUN_FRAMES];
    size_t n = 0;

    if (known)
        return known;
    while (n < RUN_FRAMES && run.at < run.end)
        frames[n++] = read_frame(importer, type, &run);
    while (n > 0)
        stack = sonde_dictionary_push(importer->dictionary, stack, frames[--n]);
    if (stack)
        sonde_index_put(&importer->runs, key, stack);
    return stack;
}

/* Frames are written from the top, and every writer's are all numbers. */
static uint32_t convert_stack(JfrImporter *importer, const JfrRecord *event, JfrSlot slot)
{
    JfrRecord trace;
    if (!jfr_follow(importer->chunk, event, slot, &trace))
        return 0;
    const JfrField *frames = trace.type->slots[JFR_FRAMES];
    if (!frames || !frames->array || frames->pooled || !frames->type->n_varints)
        return 0;

    JfrCursor cursor = jfr_cursor_at(importer->chunk, trace.values[JFR_FRAMES]);
    size_t length = jfr_count(&cursor), n_runs = (length + RUN_FRAMES - 1) / RUN_FRAMES;
    JfrCursor *runs = (JfrCursor *)g_array_set_size(importer->path, n_runs)->data;
    for (size_t i = 0; i < n_runs; i++) {
        const uint8_t *start = cursor.at;
        jfr_skip_varints(&cursor, frames->type->n_varints *
                                      (i ? RUN_FRAMES : (length - 1) % RUN_FRAMES + 1));
        runs[i] = (JfrCursor){start, cursor.at};
    }

    uint32_t stack = 0;
    if (jfr_number(&trace, JFR_TRUNCATED) > 0)
        stack = sonde_dictionary_push(importer->dictionary, 0,
                                      sonde_dictionary_note(importer->dictionary, "[truncated]"));
    while (n_runs > 0)
        stack = push_run(importer, frames->type, stack, runs[--n_runs]);
    return stack;
}

static uint32_t find_stack(JfrImporter *importer, const JfrRecord *event, JfrSlot slot)
{
    const JfrConstant *trace = jfr_constant(event->type->slots[slot]->type, event->values[slot]);
    uint32_t stack = trace ? sonde_index_get(&importer->stacks, trace->hash) : 0;

    if (trace && !stack && (stack = convert_stack(importer, event, slot)))
        sonde_index_put(&importer->stacks, trace->hash, stack);
    return stack;
}

uint32_t jfr_stack(JfrImporter *importer, const JfrRecord *event)
{
    return once(importer, event, JFR_STACK_TRACE, find_stack, AS_STACK);
}

void jfr_forget_stacks(JfrImporter *importer)
{
    sonde_index_clear(&importer->meanings);
    sonde_index_clear(&importer->frames);
    sonde_index_clear(&importer->runs);
    sonde_index_clear(&importer->stacks);
}

static bool learn(SondeIndex *known, const GArray *meanings)
{
    for (unsigned i = 0; i < meanings->len; i++) {
        JfrMeaning meaning = g_array_index(meanings, JfrMeaning, i);
        uint32_t before = sonde_index_get(known, meaning.key);
        if (before ? before != meaning.hash : !sonde_index_put(known, meaning.key, meaning.hash))
            return false;
    }
    return true;
}

void jfr_learn_meanings(JfrImporter *importer, const GArray *meanings)
{
    if (learn(&importer->meanings, meanings))
        return;
    jfr_forget_stacks(importer);
    learn(&importer->meanings, meanings);
}
