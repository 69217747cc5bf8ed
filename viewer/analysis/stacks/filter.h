/* filter.h: what a query's options do to a stack, worked out frame by frame from its root. */
#pragma once

#include <sonde/stacks.h>

typedef struct SondeFilter SondeFilter;

/* Where the filter stands after some frames of a stack. */
typedef struct {
    bool hidden : 1;     /* passed through a method that is left out */
    bool focused : 1;    /* passed through the focus, if there is one */
    bool found : 1;      /* passed through what is searched for, if anything is */
    bool in_library : 1; /* the last frame that was kept is a library's */
    bool in_java : 1;    /* the last frame is Java */
    bool kept : 1;       /* the last frame is shown */
    bool any_kept : 1;
} SondeFilterState;

SondeFilter *sonde_filter_new(const SondeDictionary *dictionary, const SondeQuery *query,
                              GError **error);
void sonde_filter_free(SondeFilter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeFilter, sonde_filter_free)

SondeFilterState sonde_filter_start(const SondeFilter *filter);
SondeFilterState sonde_filter_step(SondeFilter *filter, SondeFilterState state, SondeFrame frame);
/* Whether a sample whose stack ends in that state counts. */
bool sonde_filter_passes(const SondeFilter *filter, SondeFilterState state);
