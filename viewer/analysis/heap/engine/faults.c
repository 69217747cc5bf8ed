/* faults.c: tells the user what is wrong with a dump that opened all the same. */
#include "heap.h"

bool sonde_heap_is_partial(const SondeHeap *heap)
{
    return heap->outline.cut_at || heap->outline.damaged_at || heap->facts.census.unreadable.count;
}

static void describe_loss(GString *text, const SondeHeap *heap)
{
    const SondeOutline *outline = &heap->outline;
    const SondeFault unreadable = heap->facts.census.unreadable;
    const uint64_t last_begin = outline->segments.items[outline->segments.n - 1].begin;

    if (unreadable.count && (!outline->cut_at || unreadable.offset < last_begin))
        g_string_append_printf(text,
                               "The dump is partial: the record at offset %" G_GUINT64_FORMAT
                               " has an impossible tag or length, and the rest of its segment is "
                               "left out. ",
                               unreadable.offset);
    if (outline->damaged_at)
        g_string_append_printf(text,
                               "The dump is partial: it is cut short or damaged at offset "
                               "%" G_GUINT64_FORMAT ". ",
                               outline->damaged_at);
    if (outline->cut_at)
        g_string_append_printf(
            text, "The dump is partial: it is cut short at offset %" G_GUINT64_FORMAT ". ",
            outline->cut_at);
    if (text->len)
        g_string_append(text, "Objects whose roots or holders were lost count as unreachable; "
                              "--scope all shows everything. ");
}

static void describe(GString *text, SondeFault fault, const char *one, const char *many)
{
    if (fault.count)
        g_string_append_printf(text, "%" G_GUINT64_FORMAT " %s, %s offset %" G_GUINT64_FORMAT ". ",
                               fault.count, fault.count == 1 ? one : many,
                               fault.count == 1 ? "at" : "the first at", fault.offset);
}

char *sonde_heap_faults(const SondeHeap *heap)
{
    GString *text = g_string_new(nullptr);

    describe_loss(text, heap);
    describe(text, heap->facts.dangling, "reference to an id that the dump lacks counts as null",
             "references to ids that the dump lacks count as null");
    describe(text, heap->facts.misfitting, "instance does not fit its class and is left unread",
             "instances do not fit their classes and are left unread");
    if (heap->facts.ids.n_repeated)
        g_string_append_printf(text, "Objects that repeat another's id: %" G_GUINT64_FORMAT ". ",
                               heap->facts.ids.n_repeated);
    if (text->len)
        g_string_truncate(text, text->len - 1);
    return g_string_free(text, !text->len);
}
