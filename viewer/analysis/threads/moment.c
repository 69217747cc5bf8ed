/* moment.c: one thread's stretches: the one at a given time, and the view that lists them. */
#include <sonde/frames.h>
#include <sonde/stacks.h>
#include <sonde/stretches.h>
#include <sonde/timeline.h>

#include "notes.h"
#include "sums.h"
#include "waits.h"

typedef struct {
    SondeRange time;
    uint32_t thread, stack;
    SondeState state;
} Stretch;

static int compare_stretches(const void *a, const void *b)
{
    const Stretch *first = a, *second = b;
    if (first->thread != second->thread)
        return first->thread < second->thread ? -1 : 1;
    return (first->time.begin_ns > second->time.begin_ns) -
           (first->time.begin_ns < second->time.begin_ns);
}

/* By thread and time. The agent cuts a stretch at each flush; here they are whole again. */
static GArray *find_stretches(SondeProfile *profile, const bool *threads)
{
    g_autofree uint8_t *states = sonde_label_states(sonde_profile_dictionary(profile));
    GArray *found = g_array_new(FALSE, FALSE, sizeof(Stretch));
    size_t n;
    const SondeSample *samples = sonde_profile_samples(profile, SONDE_MEASURE_WALL, &n);

    for (const SondeSample *sample = samples; sample < samples + n; sample++) {
        if (!threads[sample->thread] || states[sample->label] == SONDE_STATE_NONE ||
            sample->time_ns == SONDE_TIME_FOLDED)
            continue;
        Stretch stretch = {{sample->time_ns, sonde_sum(sample->time_ns, sample->weight)},
                           sample->thread,
                           sample->stack,
                           states[sample->label]};
        g_array_append_val(found, stretch);
    }
    g_array_sort(found, compare_stretches);

    Stretch *all = (Stretch *)found->data;
    unsigned n_whole = 0;
    for (unsigned i = 0; i < found->len; i++) {
        Stretch *last = n_whole ? &all[n_whole - 1] : nullptr;
        if (last && last->thread == all[i].thread && last->stack == all[i].stack &&
            last->state == all[i].state && last->time.end_ns == all[i].time.begin_ns)
            last->time.end_ns = all[i].time.end_ns;
        else
            all[n_whole++] = all[i];
    }
    return g_array_set_size(found, n_whole);
}

static int compare_pieces(const void *a, const void *b)
{
    int64_t first = ((const SondePiece *)a)->time_ns, second = ((const SondePiece *)b)->time_ns;
    return (first > second) - (first < second);
}

static void add_hold(GArray *holds, SondeHold hold)
{
    SondeHold *last = holds->len ? &g_array_index(holds, SondeHold, holds->len - 1) : nullptr;
    if (last && last->owner == hold.owner)
        last->time.end_ns = hold.time.end_ns;
    else
        g_array_append_val(holds, hold);
}

/* A wait begins with the piece that counts it. Short pieces were summed, and leave small gaps. */
static void find_wait(SondeProfile *profile, uint32_t thread, int64_t time_ns, SondeMoment *moment)
{
    g_autoptr(SondeQuery) query = sonde_query_new();
    sonde_query_set(query, "waiter", sonde_thread_name(sonde_profile_dictionary(profile), thread));
    g_autoptr(GArray) pieces = sonde_pieces_select(profile, query);
    g_autoptr(GArray) holds = g_array_new(FALSE, FALSE, sizeof(SondeHold));
    const SondePiece *last = nullptr, *found = nullptr;
    SondeRange whole = {};

    g_array_sort(pieces, compare_pieces);
    for (unsigned i = 0; i < pieces->len; i++) {
        const SondePiece *piece = &g_array_index(pieces, SondePiece, i);
        SondeRange time = {piece->time_ns, sonde_sum(piece->time_ns, piece->duration_ns)};
        if (piece->waiter != thread || piece->duration_ns <= 0)
            continue;
        if (!last || piece->count || piece->stack != last->stack ||
            time.begin_ns > sonde_sum(whole.end_ns, 5 * SONDE_MS)) {
            if (found)
                break;
            g_array_set_size(holds, 0);
            whole = time;
        }
        whole.end_ns = time.end_ns;
        add_hold(holds, (SondeHold){time, piece->owner});
        last = piece;
        found = sonde_range_holds(whole, time_ns) ? piece : found;
    }
    if (found)
        *moment = (SondeMoment){SONDE_STATE_BLOCKED, whole, found->stack, g_steal_pointer(&holds),
                                found->class};
}

static void find_cpu_sample(SondeProfile *profile, uint32_t thread, int64_t time_ns,
                            SondeMoment *moment)
{
    size_t n;
    const SondeSample *samples = sonde_profile_samples(profile, SONDE_MEASURE_CPU, &n);

    for (const SondeSample *sample = samples; sample < samples + n; sample++) {
        if (sample->thread == thread && sample->time_ns > time_ns && sample->weight > 0 &&
            sonde_sum(sample->time_ns, -sample->weight) <= time_ns)
            *moment = (SondeMoment){SONDE_STATE_RUNNING,
                                    {sonde_sum(sample->time_ns, -sample->weight), sample->time_ns},
                                    sample->stack};
    }
}

SondeMoment sonde_moment_find(SondeProfile *profile, uint32_t thread, int64_t time_ns)
{
    g_autofree bool *threads = g_new0(bool, sonde_profile_dictionary(profile)->threads.n);
    threads[thread] = true;
    g_autoptr(GArray) stretches = find_stretches(profile, threads);
    SondeMoment moment = {SONDE_STATE_NONE};

    for (unsigned i = 0; i < stretches->len; i++) {
        const Stretch *stretch = &g_array_index(stretches, Stretch, i);
        if (sonde_range_holds(stretch->time, time_ns))
            moment = (SondeMoment){stretch->state, stretch->time, stretch->stack};
    }
    if (moment.state == SONDE_STATE_NONE)
        find_cpu_sample(profile, thread, time_ns, &moment);
    if (moment.state == SONDE_STATE_NONE || moment.state == SONDE_STATE_BLOCKED)
        find_wait(profile, thread, time_ns, &moment);
    return moment;
}

static SondeTable *run(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                       GError **error)
{
    static const SondeColumn columns[] = {
        {"thread", "Thread", SONDE_COLUMN_TEXT, SONDE_COLUMN_KEY},
        {"time_ns", "Time", SONDE_COLUMN_TIME, SONDE_COLUMN_KEY},
        {"duration_ns", "Duration", SONDE_COLUMN_DURATION},
        {"state", "State", SONDE_COLUMN_TEXT},
        SONDE_FRAME_COLUMNS("Method", 0),
    };
    const SondeDictionary *dictionary = sonde_profile_dictionary(profile);
    g_autofree bool *threads = sonde_query_threads(query, profile);
    g_autoptr(GArray) stretches = find_stretches(profile, threads);
    g_autofree uint32_t *frames = g_new0(uint32_t, dictionary->stacks.n); /* by stack */
    SondeTable *table = sonde_table_new("timeline", columns, G_N_ELEMENTS(columns));

    for (unsigned i = 0; i < stretches->len; i++) {
        const Stretch *stretch = &g_array_index(stretches, Stretch, i);
        int64_t duration_ns =
            sonde_overlap(SONDE_RANGE_ALL, stretch->time.begin_ns,
                          sonde_sum(stretch->time.end_ns, -stretch->time.begin_ns));
        if (!sonde_overlap(sonde_query_range(query), stretch->time.begin_ns, duration_ns))
            continue;
        SondeRow *row = sonde_table_add(table, nullptr);
        row->tag = stretch->stack;
        row->cells[0].text = sonde_thread_name(dictionary, stretch->thread);
        row->cells[1].number = stretch->time.begin_ns;
        row->cells[2].number = duration_ns;
        row->cells[3].text = sonde_state_names[stretch->state];
        if (!frames[stretch->stack])
            frames[stretch->stack] = sonde_application_frame(dictionary, stretch->stack);
        sonde_frame_cells(dictionary, frames[stretch->stack], &row->cells[4]);
    }
    if (sonde_table_count(table, nullptr) == 0)
        sonde_note_empty(table, profile, "wall", "No thread passes the filters.");
    else
        sonde_note_eviction(table, profile, "which are left out");
    sonde_table_sort(table, 1, false);
    return table;
}

const SondeView sonde_timeline_view = {
    .name = "timeline",
    .help = "What each thread did when, oldest first",
    .run = run,
};
