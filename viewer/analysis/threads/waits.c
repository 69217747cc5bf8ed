#include "waits.h"

#include <sonde/stacks.h>
#include <sonde/stretches.h>

#include "notes.h"
#include "sums.h"

typedef struct {
    const SondeDictionary *dictionary;
    SondeRange range;
    bool *threads;
    const char *class, *waiter, *owner;
    GArray *pieces;
} Filter;

static bool is_named(const Filter *filter, uint32_t thread, const char *wanted)
{
    return !wanted ||
           (thread && g_str_equal(sonde_thread_name(filter->dictionary, thread), wanted));
}

static void offer(Filter *filter, SondePiece piece)
{
    const char *class = sonde_string_or_null(filter->dictionary, piece.class);
    bool begins_within = sonde_range_holds(filter->range, piece.time_ns);

    if (piece.duration_ns > 0)
        piece.wait_ns = sonde_overlap(filter->range, piece.time_ns, piece.duration_ns);
    piece.count = begins_within && piece.count > 0 ? piece.count : 0;
    if (piece.wait_ns <= 0 || (piece.duration_ns <= 0 && !begins_within) ||
        !(filter->threads[piece.waiter] || (piece.owner && filter->threads[piece.owner])) ||
        !is_named(filter, piece.waiter, filter->waiter) ||
        !is_named(filter, piece.owner, filter->owner) ||
        (filter->class && !(class && sonde_method_name_matches(filter->class, class))))
        return;
    g_array_append_val(filter->pieces, piece);
}

static void offer_events(Filter *filter, const SondeEvents *events)
{
    const int64_t *times = sonde_events_column(events, "time_ns", SONDE_FIELD_TIME);
    const int64_t *durations = sonde_events_column(events, "duration_ns", SONDE_FIELD_NUMBER);
    const int64_t *waits = sonde_events_column(events, "wait_ns", SONDE_FIELD_NUMBER);
    const int64_t *counts = sonde_events_column(events, "count", SONDE_FIELD_NUMBER);
    const int64_t *classes = sonde_events_column(events, "class", SONDE_FIELD_STRING);
    const int64_t *waiters = sonde_events_column(events, "waiter", SONDE_FIELD_THREAD);
    const int64_t *stacks = sonde_events_column(events, "stack", SONDE_FIELD_STACK);
    const int64_t *owners = sonde_events_column(events, "owner", SONDE_FIELD_THREAD);
    const int64_t *owner_stacks = sonde_events_column(events, "owner_stack", SONDE_FIELD_STACK);

    for (size_t i = 0; i < sonde_events_count(events); i++)
        offer(filter, (SondePiece){times[i], durations[i], waits[i], counts[i], classes[i],
                                   waiters[i], stacks[i], owners[i], owner_stacks[i]});
}

GArray *sonde_pieces_select(SondeProfile *profile, const SondeQuery *query)
{
    g_autofree bool *threads = sonde_query_threads(query, profile);
    Filter filter = {sonde_profile_dictionary(profile),
                     sonde_query_range(query),
                     threads,
                     sonde_query_get(query, "class"),
                     sonde_query_get(query, "waiter"),
                     sonde_query_get(query, "owner"),
                     g_array_new(FALSE, FALSE, sizeof(SondePiece))};
    const SondeEvents *events = sonde_profile_events(profile, "lock_wait");
    size_t n;
    const SondeSample *samples = sonde_profile_samples(profile, SONDE_MEASURE_LOCKS, &n);

    /* Samples have no owners. They are all that is left after eviction, or that an import has. */
    offer_events(&filter, events);
    for (const SondeSample *sample = samples; sample < samples + n; sample++) {
        if (!sonde_events_count(events) || sample->time_ns == SONDE_TIME_FOLDED)
            offer(&filter, (SondePiece){sample->time_ns, 0, sample->weight, sample->count,
                                        sample->label, sample->thread, sample->stack});
    }
    return filter.pieces;
}

void sonde_pieces_explain(SondeTable *table, SondeProfile *profile)
{
    if (sonde_table_count(table, nullptr) == 0)
        sonde_note_empty(table, profile, "locks", "No thread waited for a lock here.");
    else
        sonde_note_eviction(table, profile, "whose owners only the view “blame” has");
}
