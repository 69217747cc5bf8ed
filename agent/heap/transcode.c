#include "transcode.h"

#include <stdlib.h>

#include <sonde/text.h>

#include "java.h"
#include "telemetry/beans.h"

#define STEP_BYTES 32768
#define REPORT_BYTES (4u << 20)

/* HotSpot lists all classes before any other object, but not superclasses first. */
typedef struct {
    uint64_t super;
    uint32_t instance_bytes;
    SONDE_ARRAY(uint8_t) widths; /* of its own fields, then of all; 0 for a reference */
    size_t n_own;
    uint32_t body_bytes;
    bool is_flat;
    int stack_words_at; /* in a StackChunk, the offset of the field "size"; otherwise -1 */
} Class;

typedef struct {
    SondeCall *call;
    const SondeDump *dump;
    const SondeTrueSizes *sizes;
    const SondeOrigins *origins;
    SondeGraphWriter *out;
    SondeHprofCursor cursor;
    SondeHprofNames *names;
    SONDE_ARRAY(Class) classes;
    SondeIndex class_by_id;                        /* each plus 1 */
    uint32_t primitive_arrays[SONDE_N_JAVA_TYPES]; /* each plus 1 */
    SONDE_ARRAY(uint32_t) traces;
    uint64_t reported;
    uint8_t swapped[STEP_BYTES];
} Transcoder;

static SondeGraphText text_of(const Transcoder *transcoder, uint64_t id)
{
    return sonde_graph_text(sonde_hprof_text(transcoder->names, id));
}

static int copy_fields(Transcoder *transcoder, SondeHprofClass *record, Class *class, bool is_chunk)
{
    for (unsigned i = 0; i < record->n_statics; i++) {
        SondeHprofField field = sonde_hprof_class_static(record);
        sonde_graph_static(transcoder->out, text_of(transcoder, field.name), field.type,
                           field.value);
    }
    for (unsigned i = 0, offset = 0; i < record->n_fields; i++) {
        SondeHprofField field = sonde_hprof_class_field(record);
        SondeGraphText name = text_of(transcoder, field.name);
        sonde_graph_field(transcoder->out, name, field.type);
        if (is_chunk && field.type == SONDE_JAVA_INT && strcmp(name.bytes, "size") == 0)
            class->stack_words_at = offset;
        if (!SONDE_PUSH(class->widths, sonde_java_width(field.type, 0)))
            return -ENOMEM;
        offset += sonde_java_width(field.type, record->id_size);
    }
    class->n_own = record->n_fields;
    return 0;
}

static int copy_class(Transcoder *transcoder, uint64_t id, const uint8_t *body)
{
    SondeHprofClass record = sonde_hprof_class(body, transcoder->cursor.id_size);
    const char *name = sonde_hprof_class_name(transcoder->names, id);
    const SondeGraphClass head = {sonde_graph_text(name),
                                  id,
                                  record.super,
                                  record.loader,
                                  record.signers,
                                  record.protection_domain,
                                  sonde_true_size(&transcoder->sizes->instances, name),
                                  sonde_true_size(&transcoder->sizes->classes, name),
                                  record.n_statics,
                                  record.n_fields};
    const uint32_t number = sonde_graph_class(transcoder->out, &head);
    char java_name[16];

    if (name[0] == '[' && strlen(name) == 2)
        transcoder->primitive_arrays[sonde_java_element_type(
            sonde_class_name(name, java_name, sizeof java_name))] = number + 1;
    if (!SONDE_PUSH(transcoder->classes,
                    (Class){record.super, head.instance_bytes, .stack_words_at = -1}) ||
        !sonde_index_put(&transcoder->class_by_id, id, number + 1))
        return -ENOMEM;
    return copy_fields(transcoder, &record, &transcoder->classes.items[number],
                       strcmp(name, "jdk/internal/vm/StackChunk") == 0);
}

static int flatten(Transcoder *transcoder, Class *class)
{
    for (uint64_t super = class->super; super;) {
        const uint32_t found = sonde_index_get(&transcoder->class_by_id, super);
        if (!found)
            return -EBADMSG;
        const Class *level = &transcoder->classes.items[found - 1];
        for (size_t i = 0; i < level->n_own; i++)
            if (!SONDE_PUSH(class->widths, level->widths.items[i]))
                return -ENOMEM;
        super = level->super;
    }
    for (size_t i = 0; i < class->widths.n; i++)
        class->body_bytes +=
            class->widths.items[i] ? class->widths.items[i] : transcoder->cursor.id_size;
    class->is_flat = true;
    return 0;
}

static int copy_instance(Transcoder *transcoder, const SondeHprofRecord *record, uint32_t number,
                         const uint8_t *at)
{
    SondeGraphWriter *out = transcoder->out;
    Class *class = &transcoder->classes.items[number];
    const unsigned id_size = transcoder->cursor.id_size;

    int err = class->is_flat ? 0 : flatten(transcoder, class);
    if (err || record->body_bytes != class->body_bytes)
        return err ? err : -EBADMSG;
    if (class->stack_words_at >= 0)
        sonde_graph_sized_instance(
            out, record->id, number,
            sonde_stack_chunk_bytes(&transcoder->sizes->layout, class->instance_bytes,
                                    sonde_hprof_u4(at + class->stack_words_at)),
            0);
    else
        sonde_graph_instance(out, record->id, number);

    for (size_t i = 0; i < class->widths.n; i++) {
        const unsigned width = class->widths.items[i];
        if (width)
            sonde_graph_value(out, sonde_hprof_number(at, width), width);
        else
            sonde_graph_reference(out, sonde_hprof_number(at, id_size));
        at += width ? width : id_size;
    }
    return 0;
}

static int copy_array(Transcoder *transcoder, const SondeHprofRecord *record, uint32_t number)
{
    SondeGraphWriter *out = transcoder->out;
    const bool objects = record->element_type == SONDE_JAVA_OBJECT;
    const unsigned width = sonde_java_width(record->element_type, transcoder->cursor.id_size);

    if (objects)
        sonde_graph_array(out, record->id, number, record->length);
    else
        sonde_graph_primitive_array(out, record->id, number, record->length, record->body_bytes);
    for (uint64_t left = record->body_bytes, step; left && !sonde_graph_status(out); left -= step) {
        step = left < STEP_BYTES ? left : STEP_BYTES;
        const uint8_t *at = sonde_hprof_peek(&transcoder->cursor, step);
        if (!at)
            return -EBADMSG;
        for (size_t i = 0; objects && i < step; i += width)
            sonde_graph_reference(out, sonde_hprof_number(at + i, width));
        if (!objects) {
            sonde_hprof_swap(transcoder->swapped, at, step, width);
            sonde_graph_elements(out, transcoder->swapped, step);
        }
        sonde_hprof_skip(&transcoder->cursor, step);
    }
    return 0;
}

jobject sonde_transcode_roll(JNIEnv *jni, const SondeOrigins *origins)
{
    const jsize n = (jsize)origins->n_weak;
    jclass class =
        n && sonde_heap_has_room(jni) ? sonde_java_class(jni, "java/lang/Object") : nullptr;
    jobjectArray roll = class ? (*jni)->NewObjectArray(jni, n + 1, class, nullptr) : nullptr;

    (*jni)->ExceptionClear(jni);
    for (jsize i = 0; roll && i <= n; i++) {
        jobject object = (*jni)->NewLocalRef(jni, i ? origins->objects.items[i - 1].object : roll);
        (*jni)->SetObjectArrayElement(jni, roll, i, object);
        (*jni)->ExceptionClear(jni);
        (*jni)->DeleteLocalRef(jni, object);
    }
    return roll;
}

/* Returns whether the array was the roll of followed objects. */
static bool copy_roll(Transcoder *transcoder, const SondeHprofRecord *record)
{
    const size_t n = transcoder->origins->n_weak, width = transcoder->cursor.id_size;
    if (!n || record->length != n + 1 || record->element_type != SONDE_JAVA_OBJECT)
        return false;

    const uint8_t *ids = sonde_hprof_peek(&transcoder->cursor, record->body_bytes);
    if (!ids || sonde_hprof_number(ids, width) != record->id)
        return false;
    for (size_t i = 0; i < n; i++) {
        const uint64_t id = sonde_hprof_number(ids + (i + 1) * width, width);
        if (id)
            sonde_origins_write(transcoder->origins, i, id, transcoder->out);
    }
    sonde_hprof_skip(&transcoder->cursor, record->body_bytes);
    return true;
}

static int copy_record(Transcoder *transcoder, const SondeHprofRecord *record)
{
    if (record->kind == SONDE_RECORD_ROOT) {
        sonde_graph_root(transcoder->out, record->tag, record->id, record->thread, record->frame);
        return 0;
    }
    if (copy_roll(transcoder, record))
        return 0;

    const uint32_t found = record->class_id
                               ? sonde_index_get(&transcoder->class_by_id, record->class_id)
                               : transcoder->primitive_arrays[record->element_type];
    if (record->kind == SONDE_RECORD_ARRAY)
        return found ? copy_array(transcoder, record, found - 1) : -EBADMSG;

    const uint8_t *body = sonde_hprof_peek(&transcoder->cursor, record->body_bytes);
    if (!body)
        return -EBADMSG;
    sonde_hprof_skip(&transcoder->cursor, record->body_bytes);
    if (record->kind == SONDE_RECORD_CLASS)
        return copy_class(transcoder, record->id, body);
    return found ? copy_instance(transcoder, record, found - 1, body) : -EBADMSG;
}

static int copy_segment(Transcoder *transcoder, uint64_t end)
{
    int err = 0;

    for (uint64_t at; !err && (at = sonde_hprof_tell(&transcoder->cursor)) < end;) {
        SondeHprofRecord record;
        if (at - transcoder->reported > REPORT_BYTES) {
            sonde_call_progress(transcoder->call, "Sending the heap", at, transcoder->dump->bytes);
            transcoder->reported = at;
            if (sonde_graph_status(transcoder->out))
                return sonde_graph_status(transcoder->out);
        }
        err = sonde_hprof_next(&transcoder->cursor, end, &record)
                  ? -EBADMSG
                  : copy_record(transcoder, &record);
    }
    return err;
}

static void copy_trace(Transcoder *transcoder, uint32_t number)
{
    const size_t depth = sonde_hprof_trace_depth(transcoder->names, number);

    sonde_graph_trace(transcoder->out, number, depth);
    for (size_t i = 0; i < depth; i++) {
        const SondeHprofFrame frame = sonde_hprof_trace_frame(transcoder->names, number, i);
        sonde_graph_frame(transcoder->out, &(SondeGraphFrame){sonde_graph_text(frame.class_name),
                                                              sonde_graph_text(frame.method),
                                                              sonde_graph_text(frame.signature),
                                                              sonde_graph_text(frame.file),
                                                              frame.line > 0 ? frame.line : 0});
    }
}

static int read_name(Transcoder *transcoder, uint8_t tag, size_t size)
{
    const uint8_t *body = sonde_hprof_peek(&transcoder->cursor, size);
    int err = body ? sonde_hprof_names_add(transcoder->names, tag, body, size) : -EBADMSG;

    if (!err && tag == SONDE_HPROF_TRACE && !SONDE_PUSH(transcoder->traces, sonde_hprof_u4(body)))
        return -ENOMEM;
    return err;
}

static int copy_all(Transcoder *transcoder)
{
    SondeHprofCursor *cursor = &transcoder->cursor;
    int err = 0;

    sonde_graph_layout(transcoder->out, &transcoder->sizes->layout);
    while (!err && sonde_hprof_tell(cursor) < transcoder->dump->bytes) {
        const uint8_t *head = sonde_hprof_peek(cursor, 9);
        if (!head)
            return -EBADMSG;
        const uint8_t tag = head[0];
        const uint32_t size = sonde_hprof_u4(head + 5);
        sonde_hprof_skip(cursor, 9);

        const uint64_t end = sonde_hprof_tell(cursor) + size;
        if (tag == SONDE_HPROF_DUMP || tag == SONDE_HPROF_SEGMENT)
            err = copy_segment(transcoder, end);
        else if (sonde_hprof_is_name(tag))
            err = read_name(transcoder, tag, size);
        if (!err)
            sonde_hprof_seek(cursor, end);
    }
    /* An object's id is its address. The reader passes over one that the dump does not have. */
    const SondeOrigins *origins = transcoder->origins;
    for (size_t i = origins->n_weak; !err && i < origins->objects.n; i++)
        sonde_origins_write(origins, i, origins->objects.items[i].address, transcoder->out);
    /* Last, so that the classes of their frames are known. */
    for (size_t i = 0; !err && i < transcoder->traces.n; i++)
        copy_trace(transcoder, transcoder->traces.items[i]);
    return err ? err : sonde_graph_finish(transcoder->out);
}

int sonde_transcode(SondeCall *call, const SondeTranscoding *input, SondeGraphWriter *writer,
                    SondeError *error)
{
    const SondeDump *dump = &input->dump;
    unsigned id_size;
    uint64_t first_record;
    int64_t epoch_ms;
    if (sonde_hprof_header(dump->fd, &id_size, &first_record, &epoch_ms, nullptr))
        return sonde_fail(error, -EBADMSG, "The JVM's dump is not HPROF.");

    Transcoder transcoder = {call,
                             dump,
                             &input->sizes,
                             &input->origins,
                             writer,
                             sonde_hprof_cursor(dump->fd, id_size, first_record),
                             sonde_hprof_names_new(id_size)};
    int err = transcoder.names ? copy_all(&transcoder) : -ENOMEM;
    if (err == -EBADMSG)
        sonde_fail(error, err,
                   "The JVM's dump makes no sense before offset %llu. Take it with --kind hprof.",
                   (unsigned long long)sonde_hprof_tell(&transcoder.cursor));

    for (size_t i = 0; i < transcoder.classes.n; i++)
        free(transcoder.classes.items[i].widths.items);
    free(transcoder.classes.items);
    free(transcoder.traces.items);
    sonde_index_clear(&transcoder.class_by_id);
    sonde_hprof_names_free(transcoder.names);
    sonde_hprof_cursor_clear(&transcoder.cursor);
    return err;
}
