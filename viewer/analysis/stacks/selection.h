/* selection.h: which samples a query takes, and where each one's stack ended up. */
#pragma once

#include <sonde/stacks.h>
#include <sonde/stretches.h>

typedef struct SondeSelection {
    SondeRange range;
    bool *threads;     /* by thread id */
    bool *labels;      /* by string id; nullptr lets all pass */
    uint32_t counted;  /* the label of calls that were not timed, or 0 */
    uint32_t *nodes;   /* by stack id */
    bool *keeps_count; /* by stack id */
    GStringChunk *names;
    uint8_t *states; /* by string id, for wall samples; or nullptr */
} SondeSelection;

/* `cost` gets the part of it that is within the range. */
static inline bool sonde_selection_takes(const SondeSelection *selection, const SondeSample *sample,
                                         SondeCost *cost)
{
    if (!selection->threads[sample->thread] ||
        (selection->labels && !selection->labels[sample->label]))
        return false;
    *cost = (SondeCost){sample->weight, sample->count};
    if (!selection->states || selection->states[sample->label] == SONDE_STATE_NONE)
        return sonde_range_holds(selection->range, sample->time_ns);

    cost->weight = sonde_overlap(selection->range, sample->time_ns, sample->weight);
    if (cost->weight > 0 && cost->weight < sample->weight)
        cost->count = sonde_share(sample->count, cost->weight, sample->weight);
    return cost->weight > 0;
}

static inline bool sonde_selection_weighs(const SondeSelection *selection,
                                          const SondeSample *sample)
{
    return !selection->counted || sample->label != selection->counted;
}

SondeSelection *sonde_selection_new(SondeProfile *profile, const SondeQuery *query,
                                    SondeMeasure measure);
void sonde_selection_free(SondeSelection *selection);

/* Why a query's result is empty or lacks something, to be freed; or nullptr. */
char *sonde_selection_explain(SondeProfile *profile, const SondeQuery *query, SondeMeasure measure,
                              bool empty);

/* As sonde_stacks_new(), but always anew. */
SondeStacks *sonde_stacks_build(SondeProfile *profile, const SondeQuery *query,
                                SondeMeasure measure, bool by_line, GCancellable *cancel,
                                GError **error);
