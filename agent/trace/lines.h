/* lines.h: where a method's line probes go.
 *
 * A line is visited when control comes to it from another line, and on each turn of a loop that
 * lies wholly on it. A statement that goes on after a call on another line is not visited anew. */
#pragma once

#include "bytecode/code.h"

typedef enum {
    SONDE_LINE_NO_PROBE,
    SONDE_LINE_REVISIT, /* takes the time, and does not count */
    SONDE_LINE_ARRIVE,  /* counts unless the thread is on that line already */
    SONDE_LINE_VISIT,
} SondeLineProbe;

typedef struct {
    uint8_t *probes; /* a SondeLineProbe before each instruction */
    uint16_t *nth;   /* by instruction: its line's place in `lines`, from 1, or 0 */
    SONDE_ARRAY(uint16_t) lines;
    SONDE_ARRAY(uint16_t) refused; /* lines where no probe is safe */
} SondeLinePlan;

/* False if memory ran out. Clear it whatever this returns. */
bool sonde_line_plan_make(SondeLinePlan *plan, const SondeCode *code);
void sonde_line_plan_clear(SondeLinePlan *plan);

/* The first position from this one on where a call may go, and which runs whenever this one does
 * and on the same line; or SONDE_NO_POSITION. */
uint32_t sonde_line_find_room(const SondeCode *code, uint32_t position);
