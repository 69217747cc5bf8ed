/* strays.h: instructions that C2 has given to the wrong inlined method.
 *
 * When C2 inlines a call late (boxing, a method handle, a virtual call whose receiver it learns),
 * it keeps that call as the position of every node that it makes afterwards: spills, and whatever
 * the loop optimisations add. So most of a hot loop can seem to lie in an iterator's next().
 *
 * An inlined call has no code of its own but a check of the receiver, next to the callee's code.
 * One that turns up again and again away from its callee is such a stray position. Where the callee
 * has left no code, a stray shows by lying beside more positions than any one bytecode would. */
#pragma once

#include "vm/flow.h"

/* No scope with fewer PcDescs is a stray. */
#define SONDE_MIN_STRAYS 3

/* Copies of the two tables of a compiled method. They may be torn. */
typedef struct {
    const uint8_t *pcs, *scopes;
    size_t pcs_size, scopes_size;
} SondePositions;

/* Returns the run, or if its scope is a stray, the run that its instructions would have fallen into
 * without any position of their own. */
SondeRun sonde_run_unless_stray(const SondePositions *positions, SondeRun run);
