/* common.h: what the views of a heap share. */
#pragma once

#include "heap/source.h"

#define SONDE_SCOPE_OPTION                                                                         \
    {"scope", "SCOPE", "strong (the default), soft, weak, finalizable, unreachable or all"}

#define SONDE_NO_MATCH "No object in this scope matches."

extern const char *const sonde_scope_names[]; /* by SondeScope; ends with nullptr */

typedef struct {
    SondeHeap *heap;
    const SondeQuery *query;
    SondeScope scope;
    SondeWatch watch;
} SondeHeapView;

bool sonde_heap_view_open(SondeHeapView *view, SondeProfile *profile, const SondeQuery *query,
                          SondeHeapNeed need, GCancellable *cancel, GError **error);

/* Gives the table a note with the dump's faults, after `remark` if that is not nullptr. Returns it.
 */
SondeTable *sonde_heap_view_finish(const SondeHeapView *view, SondeTable *table,
                                   const char *remark);

uint64_t sonde_heap_view_bytes(const SondeHeapView *view); /* of its scope */

/* In groups of objects, each class object stands alone, as its class's number plus the number of
 * classes. */
uint32_t sonde_heap_kind(const SondeHeap *heap, SondeObject object);
const char *sonde_heap_kind_name(const SondeHeap *heap, uint32_t kind, SondeTable *table);

/* For SondeView.live_request: a running JVM must send its heap. */
const char *sonde_heap_live_request(const SondeQuery *query, GStrvBuilder *arguments);
