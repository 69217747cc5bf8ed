/* freed.h: the resident bytes that malloc has freed but kept. */
#pragma once

#include "ledger/claims.h"

/* For arenas with so many bytes resident. Walking large ones takes long, so unless the effort says
 * otherwise, this is the last walk's figure or SONDE_UNKNOWN. Sets the CPU time that it took. */
int64_t sonde_freed_bytes(int pages, const SondeClaims *claims, int64_t arena_bytes,
                          SondeEffort effort, int64_t *cost_ns);
