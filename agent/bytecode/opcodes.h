/* opcodes.h: what the rewriter knows about each instruction (JVMS 6.5). */
#pragma once

#include <sonde/base.h>

/* Only those that some code treats specially. */
enum {
    SONDE_OP_ICONST_0 = 3,
    SONDE_OP_BIPUSH = 16,
    SONDE_OP_SIPUSH = 17,
    SONDE_OP_LDC_W = 19,
    SONDE_OP_ILOAD = 21,
    SONDE_OP_LLOAD = 22,
    SONDE_OP_ALOAD = 25,
    SONDE_OP_ILOAD_0 = 26,
    SONDE_OP_LLOAD_0 = 30,
    SONDE_OP_ALOAD_0 = 42,
    SONDE_OP_ALOAD_3 = 45,
    SONDE_OP_ISTORE = 54,
    SONDE_OP_LSTORE = 55,
    SONDE_OP_ASTORE = 58,
    SONDE_OP_ISTORE_0 = 59,
    SONDE_OP_LSTORE_0 = 63,
    SONDE_OP_ASTORE_3 = 78,
    SONDE_OP_DUP = 89,
    SONDE_OP_DUP2_X2 = 94,
    SONDE_OP_SWAP = 95,
    SONDE_OP_IMUL = 104,
    SONDE_OP_DREM = 115,
    SONDE_OP_IINC = 132,
    SONDE_OP_GOTO = 167,
    SONDE_OP_JSR = 168,
    SONDE_OP_RET = 169,
    SONDE_OP_TABLESWITCH = 170,
    SONDE_OP_LOOKUPSWITCH = 171,
    SONDE_OP_IRETURN = 172,
    SONDE_OP_RETURN = 177,
    SONDE_OP_GETSTATIC = 178,
    SONDE_OP_GETFIELD = 180,
    SONDE_OP_PUTFIELD = 181,
    SONDE_OP_INVOKEVIRTUAL = 182,
    SONDE_OP_INVOKESPECIAL = 183,
    SONDE_OP_INVOKESTATIC = 184,
    SONDE_OP_INVOKEDYNAMIC = 186,
    SONDE_OP_ARRAYLENGTH = 190,
    SONDE_OP_ATHROW = 191,
    SONDE_OP_MONITORENTER = 194,
    SONDE_OP_MONITOREXIT = 195,
    SONDE_OP_WIDE = 196,
    SONDE_OP_MULTIANEWARRAY = 197,
    SONDE_OP_IFNULL = 198,
    SONDE_OP_IFNONNULL = 199,
    SONDE_OP_GOTO_W = 200,
    SONDE_OP_JSR_W = 201,
};

typedef enum {
    SONDE_OP_JUMPS = 1 << 0,
    SONDE_OP_ENDS = 1 << 1, /* never goes on to the next instruction */
    SONDE_OP_THROWS = 1 << 2,
} SondeOpcodeFlags;

typedef struct {
    uint8_t size;         /* the least, for switches and `wide`; 0 if there is no such opcode */
    uint8_t pops, pushes; /* in slots; 0 where they depend on an operand */
    uint8_t flags;
} SondeOpcode;

extern const SondeOpcode sonde_opcodes[256];

static inline bool sonde_opcode_returns(uint8_t opcode)
{
    return opcode >= SONDE_OP_IRETURN && opcode <= SONDE_OP_RETURN;
}

static inline bool sonde_opcode_switches(uint8_t opcode)
{
    return opcode == SONDE_OP_TABLESWITCH || opcode == SONDE_OP_LOOKUPSWITCH;
}

/* Returns the end of the type that `descriptor` starts with, or nullptr if it starts with none. */
const char *sonde_descriptor_skip(const char *descriptor);

/* The slots that the type at the start of `descriptor` takes. */
static inline int sonde_descriptor_slots(const char *descriptor)
{
    return *descriptor == 'V' ? 0 : *descriptor == 'J' || *descriptor == 'D' ? 2 : 1;
}
