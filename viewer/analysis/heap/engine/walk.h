/* walk.h: the depth-first search that dominators.c starts from. */
#pragma once

#include "dominators.h"

/* An edge that is not in the search's tree. */
typedef struct {
    uint32_t from; /* a number */
    uint32_t to;   /* an object at first; dominators.c makes it a number */
} SondeCrossEdge;

/* The search numbers objects from 1, scope by scope; number 0 stands for the roots' holder. */
typedef struct {
    SondeObject *object; /* by number */
    uint32_t *parent;    /* by number */
    SondeCrossEdge *cross;
    uint64_t n_cross;
    uint32_t scope_start[SONDE_N_SCOPES + 1]; /* the last number before each */
    uint64_t first_cross[SONDE_N_SCOPES];     /* of each scope's search */
} SondeSearch;

/* The arrays are the store's, also on failure. */
bool sonde_walk_graph(const SondeGraph *graph, const SondeDominatorRequest *request,
                      SondeSearch *walk, GError **error);
