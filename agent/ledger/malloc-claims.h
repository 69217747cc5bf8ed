/* malloc-claims.h: finds the mappings of glibc's malloc among the anonymous ones. */
#pragma once

#include "ledger/claims.h"
#include "ledger/glibc.h"

/* Pages of malloc's arenas are counted here at first. */
#define SONDE_PART_ARENAS SONDE_PART_KEPT

/* Adds arenas and mapped blocks that lie outside the sorted `claims`, which stay sorted. */
void sonde_claims_add_malloc(SondeClaims *claims, const SondeMappings *mappings, int pages,
                             const SondeMallocTotals *totals);
