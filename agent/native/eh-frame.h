/* eh-frame.h: a library's unwind tables, read where they are mapped. Signal-safe.
 *
 * Nothing is parsed in advance, so a library costs nothing until it is sampled. The tables are not
 * trusted: every read is bounded, and whatever is not understood gives no rule. */
#pragma once

#include "native/library.h"

typedef enum {
    SONDE_RULE_NONE,
    SONDE_RULE_DIRECT,   /* the frame ends at base + offset */
    SONDE_RULE_INDIRECT, /* at the address that is stored there, plus the addend */
    SONDE_RULE_PLT,      /* direct, and a word further for the last bytes of each x86 entry */
    SONDE_RULE_SIGNAL,   /* the kernel's frame for a handler */
    SONDE_RULE_ROOT,
} SondeRuleKind;

/* The frame pointer is saved where it points. */
#define SONDE_SAVED_AT_FP 2047

/* How to leave a frame. It fits a word, for the sake of the cache. */
typedef union {
    struct {
        uint64_t kind : 3;
        uint64_t base : 5; /* DWARF's number for a register */
        int64_t offset : 24;
        uint64_t addend : 8;
        /* In words from the frame's end; 0 where the register still has the value. */
        int64_t saved_fp : 12, saved_pc : 12;
    };
    uint64_t bits;
} SondeRule;

SondeRule sonde_eh_frame_rule(const SondeLibrary *library, uintptr_t pc);

/* The start of the function that holds `pc`, or 0. */
uintptr_t sonde_eh_frame_function(const SondeLibrary *library, uintptr_t pc);
