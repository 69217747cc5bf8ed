#ifdef __aarch64__
#include "vm/instruction.h"

#include <string.h>

SondeInstruction sonde_instruction_at(const uint8_t *code, size_t size)
{
    uint32_t word;
    if (size < sizeof word)
        return (SondeInstruction){};
    memcpy(&word, code, sizeof word);

    if (word >> 26 == 5) /* b */
        return (SondeInstruction){SONDE_FLOW_JUMP, 4, ((int32_t)(word << 6) >> 4) - 4};
    word &= ~UINT32_C(0x3e0); /* any register */
    return (SondeInstruction){word == 0xd65f0000   ? SONDE_FLOW_RETURN
                              : word == 0xd61f0000 ? SONDE_FLOW_ELSEWHERE
                                                   : SONDE_FLOW_NEXT,
                              4};
}
#endif
