/* exception-rate.c: exceptions over time. */
#include <sonde/stacks.h>

#include "notes.h"
#include "sums.h"

enum {
    TIME,
    COUNT,
    RATE,
    MOST_ROWS = 100000
};

static const SondeColumn columns[] = {
    {"time_ns", "Time", SONDE_COLUMN_TIME, SONDE_COLUMN_KEY},
    {"count", "Count", SONDE_COLUMN_COUNT},
    {"per_second", "Per Second", SONDE_COLUMN_REAL},
};

/* Outside it, the mode may have been off. */
static SondeRange span_of(const SondeSample *samples, size_t n, SondeRange range)
{
    SondeRange span = {INT64_MAX, 0};

    for (const SondeSample *sample = samples; sample < samples + n; sample++) {
        if (sample->time_ns >= 0 && sonde_range_holds(range, sample->time_ns))
            span = (SondeRange){MIN(span.begin_ns, sample->time_ns),
                                MAX(span.end_ns, sample->time_ns + 1)};
    }
    return span;
}

static SondeTable *run(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                       GError **error)
{
    const SondeDictionary *dictionary = sonde_profile_dictionary(profile);
    const char *class = sonde_query_get(query, "class");
    g_autofree bool *passes = sonde_query_threads(query, profile);
    SondeTable *table = sonde_table_new("exception-rate", columns, G_N_ELEMENTS(columns));
    size_t n;
    const SondeSample *samples = sonde_profile_samples(profile, SONDE_MEASURE_EXCEPTIONS, &n);
    SondeRange span = span_of(samples, n, sonde_query_range(query));
    if (span.end_ns <= span.begin_ns) {
        sonde_note_empty(table, profile, "exceptions",
                         n > 0 ? "No exception has a time here."
                               : "No exception was created here.");
        if (n > 0 && samples[0].time_ns == SONDE_TIME_FOLDED)
            sonde_note_eviction(table, profile, "which are left out");
        return table;
    }

    int64_t step_ns = ((span.end_ns - span.begin_ns) / SONDE_SECOND / MOST_ROWS + 1) * SONDE_SECOND;
    int64_t first = span.begin_ns / step_ns;
    for (int64_t i = first; i <= (span.end_ns - 1) / step_ns; i++) {
        SondeRow *row = sonde_table_add(table, nullptr);
        row->cells[TIME].number = i * step_ns;
        row->cells[COUNT].number = 0;
        row->cells[RATE].real = 0;
    }
    for (const SondeSample *sample = samples; sample < samples + n; sample++) {
        const char *label = sonde_string_or_null(dictionary, sample->label);
        if (!sonde_range_holds(span, sample->time_ns) || !passes[sample->thread] ||
            (class && !(label && sonde_method_name_matches(class, label))))
            continue;
        SondeRow *row = sonde_table_row(table, nullptr, sample->time_ns / step_ns - first);
        sonde_cell_add(&row->cells[COUNT], sample->weight);
        row->cells[RATE].real = (double)row->cells[COUNT].number * SONDE_SECOND / (double)step_ns;
    }
    sonde_note_eviction(table, profile, "which are left out");
    return table;
}

static const SondeViewOption options[] = {
    {"class", "PATTERN", "Only exceptions of this class"},
    {nullptr},
};

const SondeView sonde_exception_rate_view = {
    .name = "exception-rate",
    .help = "Exceptions in each second, oldest first",
    .options = options,
    .run = run,
};
