/* rows.h: which lanes the timeline shows, from the top down. */
#pragma once

#include <sonde/timeline.h>

typedef struct {
    const SondeLanes *lanes; /* may be nullptr */
    bool by_pool;
    const char *search;
    GHashTable *toggled; /* pools that the user has opened or closed, by name */

    GPtrArray *shown; /* of SondeThreadLane */
    int *places;      /* by thread id: its row, or that of its closed pool; or -1 */
} SondeLaneRows;

void sonde_lane_rows_init(SondeLaneRows *rows);
void sonde_lane_rows_clear(SondeLaneRows *rows);

/* Call after changing any of the first three fields. */
void sonde_lane_rows_update(SondeLaneRows *rows);

bool sonde_lane_rows_is_open(const SondeLaneRows *rows, const SondeThreadLane *pool);
void sonde_lane_rows_set_open(SondeLaneRows *rows, const SondeThreadLane *pool, bool is_open);

int sonde_lane_rows_place(const SondeLaneRows *rows, uint32_t thread); /* or -1 */
