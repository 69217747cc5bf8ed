/* raw.h: a captured frame in one word. The top three bits tell its kind. */
#pragma once

#include "vm/layout.h"

typedef enum {
    /* A Method's address in 45 bits, and the low 16 bits of the bytecode pointer. */
    SONDE_RAW_INTERPRETED,
    /* The same, where the bytecode pointer came from a register and may be stale. */
    SONDE_RAW_INTERPRETED_TOP,
    /* An offset into the code cache in 31 bits, and 30 bits that tell reuse of the space: the
     * compile id, or for a stub the address of its name. */
    SONDE_RAW_COMPILED,
    SONDE_RAW_STUB,
    /* A library's serial number in 21 bits, and an offset from its base in 40. */
    SONDE_RAW_NATIVE,
    /* The others have their kind in the top byte, and 56 bits of value. */
    SONDE_RAW_NOTE = 7 << 5,
    SONDE_RAW_ENTERING, /* a Method whose frame the interpreter is still building */
    SONDE_RAW_ADDRESS,  /* native code in no library that was known */
    SONDE_RAW_KERNEL,
    SONDE_RAW_EPOCH,     /* not a frame: see method.h */
    SONDE_RAW_METHOD_ID, /* the location follows in a word of its own */
} SondeRawKind;

typedef enum {
    SONDE_NOTE_BROKEN,
    SONDE_NOTE_TRUNCATED,
    SONDE_NOTE_GAP,
    SONDE_NOTE_DEOPTIMIZING,
    SONDE_NOTE_UNLOADED,
    SONDE_NOTE_NOT_SAMPLED,
    SONDE_NOTE_NO_JAVA_FRAMES,
    SONDE_NOTE_LOST,
    SONDE_NOTE_UNKNOWN_CODE,
    SONDE_N_NOTES
} SondeNote;

/* The dictionary's frame for a note. Only for the agent's thread. */
uint32_t sonde_note_frame(SondeNote note);

#define SONDE_BITS(n) ((UINT64_C(1) << (n)) - 1)
#define SONDE_RAW_STAMP_BITS 30
#define SONDE_RAW_SERIAL_BITS 21
#define SONDE_RAW_OFFSET_BITS 40

static inline SondeRawKind sonde_raw_kind(uint64_t word)
{
    return word >> 61 == 7 ? word >> 56 : word >> 61;
}

static inline uint64_t sonde_raw(SondeRawKind kind, uint64_t value)
{
    return (uint64_t)kind << 56 | (value & SONDE_BITS(56));
}

static inline uint64_t sonde_raw_value(uint64_t word)
{
    return word & SONDE_BITS(56);
}

static inline bool sonde_raw_is_method(uintptr_t method)
{
    return method != 0 && (method & ~(SONDE_BITS(45) << 3)) == 0;
}

static inline uint64_t sonde_raw_interpreted(SondeRawKind kind, uintptr_t method, uintptr_t bcp)
{
    return (uint64_t)kind << 61 | method << 13 | (uint16_t)bcp;
}

static inline uintptr_t sonde_raw_method(uint64_t word)
{
    return (word >> 16 & SONDE_BITS(45)) << 3;
}

static inline uint64_t sonde_raw_code(SondeRawKind kind, uintptr_t pc, uint64_t stamp)
{
    return (uint64_t)kind << 61 | (pc - sonde_layout.code.begin) << SONDE_RAW_STAMP_BITS |
           (stamp & SONDE_BITS(SONDE_RAW_STAMP_BITS));
}

static inline uintptr_t sonde_raw_pc(uint64_t word)
{
    return sonde_layout.code.begin + (word >> SONDE_RAW_STAMP_BITS & SONDE_BITS(31));
}

static inline bool sonde_raw_has_stamp(uint64_t word, uint64_t stamp)
{
    return ((word ^ stamp) & SONDE_BITS(SONDE_RAW_STAMP_BITS)) == 0;
}

static inline uint64_t sonde_raw_native(uint32_t serial, uint64_t offset)
{
    return (uint64_t)SONDE_RAW_NATIVE << 61 | (uint64_t)serial << SONDE_RAW_OFFSET_BITS |
           (offset & SONDE_BITS(SONDE_RAW_OFFSET_BITS));
}

static inline uint32_t sonde_raw_serial(uint64_t word)
{
    return word >> SONDE_RAW_OFFSET_BITS & SONDE_BITS(SONDE_RAW_SERIAL_BITS);
}
