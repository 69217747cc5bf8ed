/* flow.h: whether the position that follows an instruction in memory also follows it in time.
 *
 * The compilers record where each run of instructions with one position ends. What they add on
 * their own (zeroing, GC barriers, spills, epilogues) has no position and so falls into the next
 * run, even if a jump or a return lies between and that run is of a method which never ran. */
#pragma once

#include "vm/instruction.h"

/* Offsets in a compiled method's code, and the run's scope or 0. */
typedef struct {
    int32_t begin, end, scope;
} SondeRun;

typedef struct {
    SondeFlow flow; /* a jump or a return, or else NEXT: the run's position holds */
    int64_t target;
} SondeExit;

/* Where control leaves the run before its last instruction. `code` has `size` bytes from `pc` on.
 */
SondeExit sonde_flow_exit(SondeRun run, int32_t pc, const uint8_t *code, size_t size);

/* Whether this code ends with a jump or a return, so that nothing comes from it to what follows. */
bool sonde_flow_ends(const uint8_t *code, size_t size);

/* Whether this run branches over all its jumps and returns to its last stretch. That stretch is
 * then the slow path of the code before, as of an allocation, and they have one position. */
bool sonde_flow_is_joined(const uint8_t *code, size_t size);
