/* replay.h: expands a graph again, but only the parts that are read.
 *
 * The cache keeps the marks of the first expansion. They hold places and ids, and no contents. */
#pragma once

#include "expand.h"

/* sonde_graph_expand(), which also leaves its marks in the cache if the graph is whole. */
int sonde_replay_record(const SondeExpansion *expansion, const char *key, const SondeWatch *watch);

typedef struct SondeReplay SondeReplay;

/* Gives the empty file its size, and all records but those of instances and arrays. Returns nullptr
 * if there are no marks, or on any failure. The blocks' payloads must outlast it. */
SondeReplay *sonde_replay_new(const SondeExpansion *expansion, const char *key,
                              const SondeWatch *watch);

/* Both take a SondeReplay, and make a SondeFiller. */
void sonde_replay_free(void *data);
/* Fills in the records around that offset. Any thread may call it. */
void sonde_replay_fill(void *data, uint64_t offset);
