#include "common.h"

const char *const sonde_scope_names[] = {"strong",      "soft", "weak", "finalizable",
                                         "unreachable", "all",  nullptr};

bool sonde_heap_view_open(SondeHeapView *view, SondeProfile *profile, const SondeQuery *query,
                          SondeHeapNeed need, GCancellable *cancel, GError **error)
{
    const int scope = sonde_query_choice(query, "scope", sonde_scope_names, error);
    if (scope < 0)
        return false;

    *view = (SondeHeapView){sonde_profile_heap(profile, query, need, cancel, error),
                            query,
                            scope,
                            {sonde_query_progress(query), cancel}};
    return view->heap;
}

static void add_sentence(GString *note, const char *sentence)
{
    if (sentence)
        g_string_append_printf(note, "%s%s", note->len ? " " : "", sentence);
}

SondeTable *sonde_heap_view_finish(const SondeHeapView *view, SondeTable *table, const char *remark)
{
    const unsigned n_dumps = view->heap->outline.n_dumps;
    g_autoptr(GString) note = g_string_new(remark);
    g_autofree char *faults = sonde_heap_faults(view->heap);
    g_autofree char *choice =
        n_dumps > 1 && !sonde_query_get(view->query, "dump")
            ? g_strdup_printf("This is the first of the file's %u dumps; --dump chooses another.",
                              n_dumps)
            : nullptr;

    add_sentence(note, faults);
    add_sentence(note, choice);
    if (note->len)
        sonde_table_set_note(table, "%s", note->str);
    return table;
}

uint64_t sonde_heap_view_bytes(const SondeHeapView *view)
{
    const SondePlaces places = sonde_heap_scope(view->heap, view->scope);

    return sonde_heap_bytes_between(view->heap, places.begin, places.end);
}

uint32_t sonde_heap_kind(const SondeHeap *heap, SondeObject object)
{
    const SondeHeapClass *described = sonde_heap_described(heap, object);

    return described ? heap->catalog.classes.n + described->number : heap->class_of[object];
}

const char *sonde_heap_kind_name(const SondeHeap *heap, uint32_t kind, SondeTable *table)
{
    const size_t n = heap->catalog.classes.n;
    const char *name = heap->catalog.classes.items[kind % n]->name;

    return kind < n ? name : sonde_table_printf(table, "class %s", name);
}

const char *sonde_heap_live_request(const SondeQuery *query, GStrvBuilder *arguments)
{
    return "memory";
}
