/* threads.c: how each thread spent its time. */
#include <sonde/stacks.h>
#include <sonde/stretches.h>
#include <sonde/timeline.h>

#include "sums.h"

enum {
    THREAD,
    THREADS,
    CPU,
    FIRST_STATE,
    LIFETIME = FIRST_STATE + SONDE_N_STATES
};

static const SondeColumn columns[] = {
    {"thread", "Thread", SONDE_COLUMN_TEXT, SONDE_COLUMN_KEY},
    {"threads", "Threads", SONDE_COLUMN_COUNT},
    {"cpu_ns", "CPU Time", SONDE_COLUMN_DURATION, SONDE_COLUMN_SHARE},
    {"running_ns", "Running", SONDE_COLUMN_DURATION},
    {"runnable_ns", "Runnable", SONDE_COLUMN_DURATION},
    {"blocked_ns", "Blocked", SONDE_COLUMN_DURATION},
    {"waiting_ns", "Waiting", SONDE_COLUMN_DURATION},
    {"sleeping_ns", "Sleeping", SONDE_COLUMN_DURATION},
    {"io_ns", "I/O", SONDE_COLUMN_DURATION},
    {"lifetime_ns", "Lifetime", SONDE_COLUMN_DURATION},
};

typedef struct {
    int64_t states_ns[SONDE_N_STATES];
    int64_t clock_ns;   /* CPU time as the mode `wall` read it */
    int64_t sampled_ns; /* and as the mode `cpu` did */
    bool has_states, is_sampled;
} Totals;

static void add(int64_t *sum, int64_t more)
{
    *sum = sonde_sum(*sum, more);
}

static void add_states(SondeProfile *profile, SondeRange range, Totals *totals)
{
    g_autofree uint8_t *states = sonde_label_states(sonde_profile_dictionary(profile));
    size_t n;
    const SondeSample *samples = sonde_profile_samples(profile, SONDE_MEASURE_WALL, &n);

    for (const SondeSample *sample = samples; sample < samples + n; sample++) {
        SondeState state = states[sample->label];
        int64_t ns = sonde_overlap(range, sample->time_ns, sample->weight);
        if (state == SONDE_STATE_NONE || ns <= 0)
            continue;
        totals[sample->thread].has_states = true;
        add(&totals[sample->thread].states_ns[state], ns);
        /* The clock's readings were evicted along with the times. */
        if (state == SONDE_STATE_RUNNING && sample->time_ns == SONDE_TIME_FOLDED)
            add(&totals[sample->thread].clock_ns, ns);
    }
}

static void add_clocks(SondeProfile *profile, SondeRange range, Totals *totals)
{
    const SondeEvents *events = sonde_profile_events(profile, "thread_cpu");
    const int64_t *times = sonde_events_column(events, "time_ns", SONDE_FIELD_TIME);
    const int64_t *durations = sonde_events_column(events, "duration_ns", SONDE_FIELD_NUMBER);
    const int64_t *threads = sonde_events_column(events, "thread", SONDE_FIELD_THREAD);
    const int64_t *amounts = sonde_events_column(events, "cpu_ns", SONDE_FIELD_NUMBER);

    for (size_t i = 0; i < sonde_events_count(events); i++) {
        if (durations[i] > 0 && amounts[i] > 0)
            add(&totals[threads[i]].clock_ns,
                sonde_share(amounts[i], sonde_overlap(range, times[i], durations[i]),
                            durations[i]));
    }
}

static void add_cpu_samples(SondeProfile *profile, SondeRange range, Totals *totals)
{
    size_t n;
    const SondeSample *samples = sonde_profile_samples(profile, SONDE_MEASURE_CPU, &n);

    for (const SondeSample *sample = samples; sample < samples + n; sample++) {
        if (sonde_range_holds(range, sample->time_ns) && sample->weight > 0) {
            totals[sample->thread].is_sampled = true;
            add(&totals[sample->thread].sampled_ns, sample->weight);
        }
    }
}

/* A virtual thread has no clock of its own. */
static void fill(SondeRow *row, const Totals *totals, SondeThreadKind kind)
{
    sonde_cell_add(&row->cells[THREADS], 1);
    if (kind != SONDE_THREAD_VIRTUAL || totals->is_sampled)
        sonde_cell_add(&row->cells[CPU], totals->has_states && kind != SONDE_THREAD_VIRTUAL
                                             ? totals->clock_ns
                                             : totals->sampled_ns);
    for (int state = 0; totals->has_states && state < SONDE_N_STATES; state++) {
        sonde_cell_add(&row->cells[FIRST_STATE + state], totals->states_ns[state]);
        if (kind != SONDE_THREAD_VIRTUAL)
            sonde_cell_add(&row->cells[LIFETIME], totals->states_ns[state]);
    }
}

static SondeTable *run(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                       GError **error)
{
    const SondeDictionary *dictionary = sonde_profile_dictionary(profile);
    bool by_pool = sonde_query_get(query, "by-pool"), has_states = false, is_new;
    g_autofree Totals *totals = g_new0(Totals, dictionary->threads.n);
    g_autofree bool *passes = sonde_query_threads(query, profile);
    g_autofree uint32_t *alike = sonde_threads_alike(dictionary, by_pool);
    SondeSums sums = {sonde_table_new("threads", columns, G_N_ELEMENTS(columns))};

    add_states(profile, sonde_query_range(query), totals);
    add_clocks(profile, sonde_query_range(query), totals);
    add_cpu_samples(profile, sonde_query_range(query), totals);
    for (uint32_t id = 0; id < dictionary->threads.n; id++) {
        has_states |= totals[id].has_states;
        if (!passes[id] || !(totals[id].has_states || totals[id].is_sampled))
            continue;
        SondeRow *row = sonde_sums_row(&sums, (SondeSumKey){{alike[id]}}, &is_new);
        const char *name = sonde_thread_name(dictionary, id);
        g_autofree char *pool = by_pool && !is_new ? sonde_pool_name(name) : nullptr;
        if (is_new || (pool && row->cells[THREADS].number == 1))
            row->cells[THREAD].text = pool ? sonde_table_text(sums.table, pool) : name;
        fill(row, &totals[id], dictionary->threads.items[id].kind);
    }
    if (!has_states)
        sonde_table_set_note(sums.table,
                             "There are no thread states here. The mode “wall” records them.");
    return sonde_sums_finish(&sums, CPU);
}

static const SondeViewOption options[] = {
    {"by-pool", nullptr, "Sum up the threads whose names differ only in their last number"},
    {nullptr},
};

const SondeView sonde_threads_view = {
    .name = "threads",
    .help = "Each thread's CPU time, and its time in each state",
    .options = options,
    .run = run,
};
