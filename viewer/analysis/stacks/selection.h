/* selection.h: which samples a query takes, and where each one's stack ended up. */
#pragma once

#include <sonde/stacks.h>

typedef struct SondeSelection {
    SondeRange range;
    bool *threads;     /* by thread id */
    bool *labels;      /* by string id; NULL lets all pass */
    uint32_t counted;  /* the label of calls that were not timed, or 0 */
    uint32_t *nodes;   /* by stack id */
    bool *keeps_count; /* by stack id */
    GStringChunk *names;
} SondeSelection;

static inline bool sonde_selection_takes(const SondeSelection *selection, const SondeSample *sample)
{
    return sonde_range_holds(selection->range, sample->time_ns) &&
           selection->threads[sample->thread] &&
           (!selection->labels || selection->labels[sample->label]);
}

static inline bool sonde_selection_weighs(const SondeSelection *selection,
                                          const SondeSample *sample)
{
    return !selection->counted || sample->label != selection->counted;
}

SondeSelection *sonde_selection_new(SondeProfile *profile, const SondeQuery *query,
                                    SondeMeasure measure);
void sonde_selection_free(SondeSelection *selection);

/* Why a query's result is empty or lacks something, to be freed; or NULL. */
char *sonde_selection_explain(SondeProfile *profile, const SondeQuery *query, SondeMeasure measure,
                              bool empty);
