/* waits.h: the pieces of waits for locks that a query lets through. */
#pragma once

#include <sonde/view.h>

// clang-format off
#define SONDE_WAIT_OPTIONS                                                                         \
    {"class", "PATTERN", "Only locks of this class"},                                              \
    {"waiter", "NAME", "Only the waits of the threads with this name"},                            \
    {"owner", "NAME", "Only the waits for the threads with this name"}
// clang-format on

typedef struct {
    int64_t time_ns;
    int64_t duration_ns; /* 0 for a sum of short waits */
    int64_t wait_ns, count;
    uint32_t class, waiter, stack;
    uint32_t owner, owner_stack; /* 0 if unknown */
} SondePiece;

/* Of SondePiece, with `wait_ns` and `count` cut to the range. The "thread" option passes a piece by
 * its waiter or its owner. */
GArray *sonde_pieces_select(SondeProfile *profile, const SondeQuery *query);

/* Says why the table is empty, or what it lacks. */
void sonde_pieces_explain(SondeTable *table, SondeProfile *profile);
