/* summary.c: a heap's totals. */
#include "common.h"

static void add_counts(SondeTable *pairs, const SondeHeap *heap)
{
    int64_t n_classes = 0;

    for (size_t i = 0; i < heap->catalog.classes.n; i++)
        n_classes += heap->catalog.classes.items[i]->object != SONDE_NO_OBJECT;
    sonde_pairs_add_number(pairs, "heap_objects", heap->graph.n - n_classes);
    sonde_pairs_add_number(pairs, "heap_classes", n_classes);
    sonde_pairs_add_number(pairs, "heap_total_bytes",
                           (int64_t)sonde_heap_bytes_between(heap, 0, heap->graph.n));
    for (SondeScope scope = 0; scope < SONDE_N_SCOPES; scope++) {
        const SondePlaces places = sonde_heap_scope(heap, scope);
        g_autofree char *objects = g_strconcat(sonde_scope_names[scope], "_objects", nullptr);
        g_autofree char *bytes = g_strconcat(sonde_scope_names[scope], "_bytes", nullptr);
        sonde_pairs_add_number(pairs, objects, places.end - places.begin);
        sonde_pairs_add_number(pairs, bytes,
                               (int64_t)sonde_heap_bytes_between(heap, places.begin, places.end));
    }
}

static void add_file(SondeTable *pairs, const SondeHeap *heap, bool has_time)
{
    g_autoptr(GDateTime) taken = g_date_time_new_from_unix_utc(heap->outline.epoch_ms / 1000);
    g_autofree char *time = taken ? g_date_time_format_iso8601(taken) : nullptr;

    if (!has_time)
        sonde_pairs_add(pairs, "capture_time", heap->outline.epoch_ms > 0 ? time : nullptr);
    sonde_pairs_add(pairs, "partial", sonde_heap_is_partial(heap) ? "true" : "false");
    sonde_pairs_add(pairs, "redacted", heap->layout.redacted ? "true" : "false");
    if (heap->outline.n_dumps > 1)
        sonde_pairs_add_number(pairs, "dumps", heap->outline.n_dumps);
    sonde_pairs_add_number(pairs, "object_header_bytes", heap->layout.header_bytes);
    sonde_pairs_add_number(pairs, "reference_bytes", heap->layout.reference_bytes);
    sonde_pairs_add_number(pairs, "alignment_bytes", heap->layout.alignment);
}

gboolean sonde_heap_summarise(SondeProfile *profile, const SondeQuery *query, SondeTable *pairs,
                              GCancellable *cancel, GError **error)
{
    SondeHeapView view;
    if (!sonde_heap_view_open(&view, profile, query, SONDE_NEED_TREE, cancel, error))
        return FALSE;

    add_counts(pairs, view.heap);
    add_file(pairs, view.heap, sonde_profile_property(profile, "capture_time") != nullptr);
    sonde_heap_view_finish(&view, pairs, nullptr);
    return TRUE;
}
