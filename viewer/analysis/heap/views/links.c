#include "links.h"

#include <sonde/text.h>

#include "values.h"

typedef struct {
    bool (*visit)(void *data, const SondeMember *member);
    void *data;
    uint32_t first, next;
} Visit;

static bool offer(Visit *visit, const char *name, uint8_t type, uint64_t value)
{
    const SondeMember member = {name, visit->next++, type, value};

    return member.index < visit->first || visit->visit(visit->data, &member);
}

static bool visit_instance(SondeReader *reader, SondeObject object, Visit *visit)
{
    const SondeHeapClass *class = sonde_heap_class(reader->heap, object);
    const SondeHprofRecord record = *sonde_reader_record(reader, object);
    const unsigned id_size = reader->cursor.id_size;
    bool more = true;

    for (const SondeHeapClass *level = class; level; level = level->super)
        for (uint32_t i = 0; more && i < level->n_fields; i++)
            more = offer(visit, level->fields[i].name, level->fields[i].type,
                         sonde_reader_field(reader, object, &level->fields[i]));
    for (uint64_t at = class->body_bytes; more && record.tag == SONDE_HPROF_SIZED_INSTANCE;
         at += id_size) {
        const uint8_t *id = sonde_reader_body(reader, object, at, id_size);
        if (!id)
            break;
        more = offer(visit, "<local>", SONDE_JAVA_OBJECT, sonde_hprof_number(id, id_size));
    }
    for (class = class->is_loader ? sonde_catalog_defined_by(&reader->heap->catalog, object)
                                  : nullptr;
         more && class; class = class->next_of_loader)
        more = offer(visit, "<defined class>", SONDE_JAVA_OBJECT, class->id);
    return more;
}

static bool visit_array(SondeReader *reader, SondeObject array, Visit *visit)
{
    const SondeHprofRecord record = *sonde_reader_record(reader, array);
    const uint32_t length = record.tag == SONDE_HPROF_HASHED_ARRAY ? 0 : record.length;

    for (visit->next = MIN(visit->first, length); visit->next < length;)
        if (!offer(visit, nullptr, record.element_type,
                   sonde_reader_element(reader, array, visit->next)))
            return false;
    return true;
}

void sonde_members_visit(SondeReader *reader, SondeObject object, uint32_t first,
                         bool (*visitor)(void *data, const SondeMember *member), void *data)
{
    const SondeHeapClass *class = sonde_heap_class(reader->heap, object);
    const SondeHeapClass *described = sonde_heap_described(reader->heap, object);
    Visit visit = {visitor, data, first};

    if (described) {
        for (uint32_t i = 0; i < described->n_statics; i++) {
            const SondeHeapField *field = &described->statics[i];
            if (!offer(&visit, field->name, field->type, field->value))
                return;
        }
    } else if (sonde_reader_record(reader, object)->kind == SONDE_RECORD_ARRAY
                   ? visit_array(reader, object, &visit)
                   : visit_instance(reader, object, &visit)) {
        if (!class->is_permanent)
            offer(&visit, "<class>", SONDE_JAVA_OBJECT, class->id);
    }
}

static bool is_another(void *data, const SondeMember *member)
{
    SondeMember *wanted = data;

    if (member->type != SONDE_JAVA_OBJECT || member->value != wanted->value)
        return true;
    *wanted = *member;
    return false;
}

SondeMember sonde_link_find(SondeReader *reader, SondeObject holder, SondeObject object)
{
    SondeMember member = {.value = sonde_reader_record(reader, object)->id};

    sonde_members_visit(reader, holder, 0, is_another, &member);
    return member;
}

char *sonde_member_name(const SondeMember *member)
{
    if (!member->type)
        return nullptr;
    return member->name ? g_strdup(member->name) : g_strdup_printf("[%u]", member->index);
}

GArray *sonde_path_to(const SondeHeap *heap, SondeObject object)
{
    unsigned n = 0;

    for (SondeObject step = object; step != SONDE_NO_OBJECT; step = heap->holder_of[step])
        n++;

    GArray *path = g_array_set_size(g_array_new(FALSE, FALSE, sizeof object), n);
    for (; n; object = heap->holder_of[object])
        g_array_index(path, SondeObject, --n) = object;
    return path;
}

char *sonde_frame_method(const SondeHprofFrame *frame)
{
    char class_name[1024];

    return g_strconcat(sonde_class_name(frame->class_name, class_name, sizeof class_name), ".",
                       frame->method, nullptr);
}

static char *describe_local(SondeReader *reader, const SondeHeapRoot *local)
{
    const SondeHeapRoot *thread = sonde_catalog_thread(&reader->heap->catalog, local->thread);
    GString *text =
        g_string_new(local->kind == SONDE_ROOT_JNI_LOCAL ? "JNI local" : "local variable");
    if (!thread)
        return g_string_free(text, FALSE);

    const SondeHprofFrame frame =
        sonde_hprof_trace_frame(reader->heap->outline.names, thread->frame, local->frame);
    g_autofree char *method = sonde_frame_method(&frame);
    g_autofree char *name = sonde_value_thread_name(reader, thread->object);
    if (*frame.method)
        g_string_append_printf(text, " in %s", method);
    if (name)
        g_string_append_printf(text, " of thread “%s”", name);
    return g_string_free(text, FALSE);
}

char *sonde_root_describe(SondeReader *reader, SondeObject object)
{
    static const char *const kinds[] = {
        [SONDE_ROOT_JNI_GLOBAL] = "JNI global",     [SONDE_ROOT_NATIVE_STACK] = "native stack",
        [SONDE_ROOT_SYSTEM_CLASS] = "system class", [SONDE_ROOT_THREAD_BLOCK] = "thread block",
        [SONDE_ROOT_MONITOR] = "locked monitor",    [SONDE_ROOT_THREAD] = "live thread"};
    const SondeHeapRoot *root = sonde_catalog_root(&reader->heap->catalog, object);
    const SondeHeapClass *described = sonde_heap_described(reader->heap, object);

    if (!root)
        return nullptr;
    if (described && described->is_permanent)
        return g_strdup("permanent class");
    if (sonde_root_is_local(root))
        return describe_local(reader, root);
    return g_strdup(root->kind < G_N_ELEMENTS(kinds) && kinds[root->kind] ? kinds[root->kind]
                                                                          : "JVM root");
}
