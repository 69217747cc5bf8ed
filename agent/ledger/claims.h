/* claims.h: the ranges of addresses whose owner is known. */
#pragma once

#include "ledger/mappings.h"
#include "ledger/reading.h"

typedef struct {
    uintptr_t begin, end; /* whole pages */
    SondePart part;
} SondeClaim;

typedef SONDE_ARRAY(SondeClaim) SondeClaims;

/* The heap, the code cache, every stack and every library, in the order of their addresses. */
void sonde_claims_find(const SondeMappings *mappings, SondeClaims *claims);

/* Where the collector keeps its tables, sorted likewise. These may reach too far, so all other
 * knowledge goes first. They are looked for once. */
const SondeClaims *sonde_claims_of_collector(const SondeMappings *mappings,
                                             const SondeClaims *known, int pages);

/* Widens the range to whole pages. An empty one is left out. */
void sonde_claims_add(SondeClaims *claims, uintptr_t begin, uintptr_t end, SondePart part);
void sonde_claims_sort(SondeClaims *claims);

/* Cuts the accessible mappings where the sorted claims begin and end, and visits the pieces in the
 * order of their addresses. `claim` is nullptr for a piece that has no owner. */
typedef void SondePieceVisitor(SondeMappingKind kind, uintptr_t begin, uintptr_t end,
                               const SondeClaim *claim, void *data);
void sonde_claims_visit(const SondeClaims *claims, const SondeMappings *mappings,
                        SondePieceVisitor *visit, void *data);
