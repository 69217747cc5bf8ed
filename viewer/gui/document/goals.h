/* goals.h: the questions that people bring to a profiler, and what to record for each. */
#pragma once

#include "document/document.h"

typedef struct {
    const char *question, *answer;
    const char *name;   /* for a session */
    const char *record; /* modes, with commas between */
    const char *page;   /* where the answer shows */
} SondeGoal;

/* The first few are light enough for production. */
enum {
    SONDE_N_GOALS = 5,
    SONDE_N_LIGHT_GOALS = 3
};

extern const SondeGoal sonde_goals[SONDE_N_GOALS];

/* Starts its modes in a live JVM, and turns to its page. */
void sonde_goal_pursue(const SondeGoal *goal, SondeDocument *document);
