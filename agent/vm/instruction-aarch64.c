#ifdef __aarch64__
#include "vm/instruction.h"

#include <string.h>

/* The target is in `width` bits of the word, as a number of instructions from this one. */
static SondeInstruction leading_to(SondeFlow flow, uint32_t word, int from, int width)
{
    return (SondeInstruction){flow, 4, (int32_t)sonde_signed_field(word, from, width) * 4 - 4};
}

SondeInstruction sonde_instruction_at(const uint8_t *code, size_t size)
{
    uint32_t word;
    if (size < sizeof word)
        return (SondeInstruction){};
    memcpy(&word, code, sizeof word);

    if (word >> 26 == 5) /* b */
        return leading_to(SONDE_FLOW_JUMP, word, 0, 26);
    if (word >> 24 == 0x54 || (word >> 25 & 0x3f) == 0x1a) /* b.cond, cbz and cbnz */
        return leading_to(SONDE_FLOW_BRANCH, word, 5, 19);
    if ((word >> 25 & 0x3f) == 0x1b) /* tbz and tbnz */
        return leading_to(SONDE_FLOW_BRANCH, word, 5, 14);
    word &= ~UINT32_C(0x3e0); /* any register */
    return (SondeInstruction){word == 0xd65f0000   ? SONDE_FLOW_RETURN
                              : word == 0xd61f0000 ? SONDE_FLOW_ELSEWHERE
                                                   : SONDE_FLOW_NEXT,
                              4};
}
#endif
