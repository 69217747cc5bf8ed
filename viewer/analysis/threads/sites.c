/* sites.c: the views that sum up a measure by class and by the line of code behind it. */
#include <sonde/frames.h>

#include "notes.h"
#include "sums.h"

enum {
    CLASS,
    METHOD,
    WEIGHT = METHOD + 3
};

typedef struct {
    SondeMeasure measure;
    uint32_t (*choose_frame)(const SondeDictionary *dictionary, uint32_t stack);
    const char *if_empty;
} Kind;

/* A row's tag is its heaviest stack, or one that is nearly so: the one that wins a majority vote.
 */
static void vote(SondeRow *row, GArray *leads, const SondeSample *sample)
{
    g_array_set_size(leads, MAX(leads->len, row->index + 1));
    int64_t *lead = &g_array_index(leads, int64_t, row->index);

    *lead = sonde_sum(*lead, row->tag == sample->stack ? sample->weight : -sample->weight);
    if (*lead < 0) {
        *lead = -*lead;
        row->tag = sample->stack;
    }
}

static SondeTable *sum_up(SondeProfile *profile, const SondeQuery *query, const Kind *kind,
                          SondeTable *table)
{
    const SondeDictionary *dictionary = sonde_profile_dictionary(profile);
    g_autofree bool *passes = sonde_query_threads(query, profile);
    g_autofree uint32_t *frames = g_new0(uint32_t, dictionary->stacks.n);
    g_autoptr(GArray) leads = g_array_new(FALSE, TRUE, sizeof(int64_t));
    SondeSums sums = {table};
    size_t n;
    const SondeSample *samples = sonde_profile_samples(profile, kind->measure, &n);

    for (const SondeSample *sample = samples; sample < samples + n; sample++) {
        if (!passes[sample->thread] || sample->weight <= 0 ||
            !sonde_range_holds(sonde_query_range(query), sample->time_ns))
            continue;
        if (!frames[sample->stack])
            frames[sample->stack] = kind->choose_frame(dictionary, sample->stack);
        const SondeFrame *frame = &dictionary->frames.items[frames[sample->stack]];
        bool is_new;
        SondeRow *row = sonde_sums_row(
            &sums, (SondeSumKey){{sample->label, frame->method, frame->line}}, &is_new);
        if (is_new) {
            row->cells[CLASS].text = sonde_string_or_null(dictionary, sample->label);
            sonde_frame_cells(dictionary, frames[sample->stack], &row->cells[METHOD]);
        }
        sonde_cell_add(&row->cells[WEIGHT], sample->weight);
        vote(row, leads, sample);
    }
    if (sonde_table_count(table, nullptr) == 0)
        sonde_note_empty(table, profile, sonde_measures[kind->measure].mode, kind->if_empty);
    return sonde_sums_finish(&sums, WEIGHT);
}

static SondeTable *run_blame(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                             GError **error)
{
    static const SondeColumn columns[] = {
        {"class", "Lock", SONDE_COLUMN_CLASS, SONDE_COLUMN_KEY},
        SONDE_FRAME_COLUMNS("Held In", SONDE_COLUMN_KEY),
        {"wait_ns", "Others Waited", SONDE_COLUMN_DURATION, SONDE_COLUMN_SHARE},
    };
    static const Kind kind = {SONDE_MEASURE_BLAME, sonde_application_frame,
                              "No thread waited for a lock here."};

    return sum_up(profile, query, &kind, sonde_table_new("blame", columns, G_N_ELEMENTS(columns)));
}

static SondeTable *run_exceptions(SondeProfile *profile, const SondeQuery *query,
                                  GCancellable *cancel, GError **error)
{
    static const SondeColumn columns[] = {
        {"class", "Exception", SONDE_COLUMN_CLASS, SONDE_COLUMN_KEY},
        SONDE_FRAME_COLUMNS("Created In", SONDE_COLUMN_KEY),
        {"count", "Count", SONDE_COLUMN_COUNT, SONDE_COLUMN_SHARE},
    };
    static const Kind kind = {SONDE_MEASURE_EXCEPTIONS, sonde_java_frame,
                              "No exception was created here."};

    return sum_up(profile, query, &kind,
                  sonde_table_new("exceptions", columns, G_N_ELEMENTS(columns)));
}

const SondeView sonde_blame_view = {
    .name = "blame",
    .help = "The code that held locks while others waited",
    .run = run_blame,
};

const SondeView sonde_exceptions_view = {
    .name = "exceptions",
    .help = "Exceptions, by class and by the line that created them",
    .run = run_exceptions,
};
