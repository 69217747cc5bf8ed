/* instruction.h: the length of a machine instruction, and where control goes after it. */
#pragma once

#include <sonde/base.h>

typedef enum {
    SONDE_FLOW_UNKNOWN, /* cut off, or not one that the compilers emit */
    SONDE_FLOW_NEXT,    /* calls too */
    SONDE_FLOW_BRANCH,  /* a conditional jump */
    SONDE_FLOW_JUMP,
    SONDE_FLOW_RETURN,
    SONDE_FLOW_ELSEWHERE /* a jump through a register or a table */
} SondeFlow;

typedef struct {
    SondeFlow flow;
    int size;
    int32_t distance; /* of the target from the end of the instruction */
} SondeInstruction;

/* Reads at most `size` bytes. */
SondeInstruction sonde_instruction_at(const uint8_t *code, size_t size);

/* A number in `width` bits of an aarch64 instruction. */
static inline intptr_t sonde_signed_field(uint32_t code, int from, int width)
{
    return (int32_t)(code << (32 - from - width)) >> (32 - width);
}
