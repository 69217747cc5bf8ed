#ifdef __x86_64__
#include "vm/instruction.h"

#include <string.h>
#include <sys/param.h>

#define MAX_SIZE 15

/* What follows each opcode, sixteen to a row:
 *
 *   .  nothing      b  a byte              z  four bytes, or two     v  the same, or eight
 *   m  an operand   B  an operand and b    Z  an operand and z       t  an operand, and for
 *   p  (a prefix)   x  (a longer opcode)   ?  (not known)               `test` b or z */
/* clang-format off */
static const char one_byte[] =
    "mmmmbz??mmmmbz?x" "mmmmbz??mmmmbz??" "mmmmbzp?mmmmbzp?" "mmmmbzp?mmmmbzp?"
    "pppppppppppppppp" "................" "??xmppppzZbB...." "bbbbbbbbbbbbbbbb"
    "BZ?Bmmmmmmmmmmmm" "..........?....." "????....bz......" "bbbbbbbbvvvvvvvv"
    "BB?.xxBZ?.??.b??" "mmmm???.mmmmmmmm" "bbbbbbbbzz?b...." "p?pp..tt......mm";
static const char after_0f[] =
    "mmmm?....??.?m??" "mmmmmmmmmmmmmmmm" "mmmm????mmmmmmmm" "......??x?x?????"
    "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "BBBBmmm.mmmmmmmm"
    "zzzzzzzzzzzzzzzz" "mmmmmmmmmmmmmmmm" "...mBm??...mBmmm" "mmmmmmmmmmBmmmmm"
    "mmBmBBBm........" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm";
/* clang-format on */
static_assert(sizeof one_byte == 257 && sizeof after_0f == 257);

/* Returns the shape of an opcode that starts with 0F, VEX or EVEX, and moves past it. */
static char take_long_opcode(const uint8_t **at)
{
    const uint8_t *code = *at;
    int map = 1, prefix = code[0] == 0xc5 ? 2 : 1;

    if (code[0] == 0xc4 || code[0] == 0x62) {
        map = code[1] & 7;
        prefix = code[0] == 0xc4 ? 3 : 4;
    } else if (code[0] == 0x0f && after_0f[code[1]] == 'x') {
        map = code[1] == 0x38 ? 2 : 3;
        prefix = 2;
    }
    *at += prefix + 1;
    return map == 1 ? after_0f[code[prefix]] : "??mB?mm?"[map];
}

/* The ModRM byte, with its index byte and displacement. */
static int operand_size(const uint8_t *code)
{
    int mode = code[0] >> 6;
    if (mode == 3)
        return 1;
    bool has_index = (code[0] & 7) == 4;
    bool has_no_base = mode == 0 && (code[has_index] & 7) == 5;
    return 1 + has_index + (mode == 1 ? 1 : mode == 2 || has_no_base ? 4 : 0);
}

static SondeInstruction with_flow(const uint8_t *opcode, int size)
{
    int32_t distance;
    memcpy(&distance, opcode + 1 + (*opcode == 0x0f), sizeof distance);

    if (*opcode == 0xe9)
        return (SondeInstruction){SONDE_FLOW_JUMP, size, distance};
    if (*opcode == 0xeb)
        return (SondeInstruction){SONDE_FLOW_JUMP, size, (int8_t)distance};
    if (*opcode == 0x0f && opcode[1] >> 4 == 8)
        return (SondeInstruction){SONDE_FLOW_BRANCH, size, distance};
    if (*opcode >> 4 == 7)
        return (SondeInstruction){SONDE_FLOW_BRANCH, size, (int8_t)distance};
    if (*opcode == 0xff && (opcode[1] >> 3 & 7) == 4)
        return (SondeInstruction){SONDE_FLOW_ELSEWHERE, size};
    return (SondeInstruction){*opcode == 0xc3 ? SONDE_FLOW_RETURN : SONDE_FLOW_NEXT, size};
}

SondeInstruction sonde_instruction_at(const uint8_t *code, size_t size)
{
    uint8_t bytes[2 * MAX_SIZE] = {};
    const uint8_t *at = memcpy(bytes, code, MIN(size, MAX_SIZE));
    bool is_short = false, is_wide = false;

    for (; one_byte[*at] == 'p'; at++) {
        is_short |= *at == 0x66;
        is_wide = (*at & 0xf8) == 0x48;
    }
    const uint8_t *opcode = at;
    char shape = one_byte[*at] == 'x' ? take_long_opcode(&at) : one_byte[*at++];
    if (shape == 't')
        shape = *at & 0x30 ? 'm' : *opcode & 1 ? 'Z' : 'B';

    at += strchr("mBZ", shape) ? operand_size(at) : 0;
    at += strchr("bB", shape) ? 1 : 0;
    if (strchr("zZv", shape))
        at += is_wide ? (shape == 'v' ? 8 : 4) : is_short ? 2 : 4;
    if (strchr("x?", shape) || (size_t)(at - bytes) > MIN(size, MAX_SIZE))
        return (SondeInstruction){};
    return with_flow(opcode, (int)(at - bytes));
}
#endif
