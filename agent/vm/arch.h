/* arch.h: what the walker needs to know about the CPU, and about the code that HotSpot generates
 * for it. All but `init` are signal-safe.
 *
 * A waiting frame has a known shape. An interrupted one may be half built or half gone, and a stub
 * has no shape on record at all. For those, these functions read the machine code and propose
 * callers, the likeliest first. The walker takes the first from which it reaches the root. */
#pragma once

#include <ucontext.h>

#include "vm/code.h"

#define SONDE_WORD ((intptr_t)sizeof(uintptr_t))
#define SONDE_MAX_GUESSES 6
#define SONDE_MAX_PUSHED_WORDS 96

/* Slots of an interpreted frame that are the same on every CPU, from its frame pointer. */
#define SONDE_SLOT_SENDER_SP (-1 * SONDE_WORD)
#define SONDE_SLOT_METHOD (-3 * SONDE_WORD)

typedef struct {
    uintptr_t pc, sp, fp;
} SondeCursor;

/* A frame whose shape is in doubt. */
typedef struct {
    SondeCursor at;
    SondeSpan stack;           /* what may be read */
    const ucontext_t *context; /* nullptr unless this very frame was interrupted */
} SondeSpot;

typedef struct {
    int n;
    SondeCursor callers[SONDE_MAX_GUESSES];
} SondeGuesses;

typedef enum {
    SONDE_INTERPRETER_RUNNING,  /* the frame pointer is that of a whole frame */
    SONDE_INTERPRETER_ENTERING, /* the method is in a register, and its caller among the guesses */
    SONDE_INTERPRETER_LEAVING,  /* the frame is gone, and its caller among the guesses */
} SondeInterpreterPhase;

typedef struct {
    uintptr_t method, bcp;
    uintptr_t link; /* the return address of a function that has not saved it; 0 on x86 */
} SondeRegisters;

/* DWARF's numbers for registers. */
typedef struct {
    unsigned sp, fp;
} SondeDwarfRegisters;

extern const SondeDwarfRegisters sonde_arch_dwarf;

/* Fills in `layout->frame`. False on a CPU that the walker does not know. */
bool sonde_arch_init(SondeVmLayout *layout);

SondeCursor sonde_arch_cursor(const ucontext_t *context);
SondeRegisters sonde_arch_registers(const ucontext_t *context);
uintptr_t sonde_arch_register(const ucontext_t *context, unsigned dwarf_number);

/* The caller of an interrupted function that has no frame. */
SondeCursor sonde_arch_leaf_caller(const SondeSpot *spot);

/* Where the kernel saved the registers, given the stack pointer of a signal's trampoline. */
uintptr_t sonde_arch_signal_context(uintptr_t sp);

/* Reads up to 16 bytes before `pc`. */
bool sonde_arch_follows_call(uintptr_t pc);

/* The target of the call in generated code that returns to `pc`, or 0 if that is not plain. */
uintptr_t sonde_arch_call_target(uintptr_t pc);

/* If `pc` is the barrier through which a virtual thread returns to its frames in the heap, gives
 * the offset of the innermost continuation's entry in JavaThread. Otherwise -1. */
int sonde_arch_return_barrier(uintptr_t blob, uintptr_t pc);

SondeInterpreterPhase sonde_arch_leave_interpreter(const SondeSpot *spot, SondeGuesses *guesses);
/* If the cursor waits in one of the interpreter's entries that have no frame, such as that of
 * Math.pow, gives its caller. Otherwise the cursor itself. */
SondeCursor sonde_arch_skip_intrinsic(SondeSpan stack, SondeCursor at);
void sonde_arch_leave_nmethod(const SondeSpot *spot, uintptr_t blob, SondeGuesses *guesses);
void sonde_arch_leave_stub(const SondeSpot *spot, uintptr_t blob, SondeGuesses *guesses);

/* The address that a colored pointer of generational ZGC stands for. */
uintptr_t sonde_arch_uncolor(uintptr_t pointer);

/* Without the signature that pointer authentication adds to a return address. */
static inline uintptr_t sonde_plain_pc(uintptr_t pc)
{
#ifdef __aarch64__
    pc &= (UINT64_C(1) << 48) - 1;
#endif
    return pc;
}

/* Returns 0 for an address outside the stack. */
static inline uintptr_t sonde_stack_word(SondeSpan stack, uintptr_t address)
{
    return sonde_span_has(stack, address) && address % SONDE_WORD == 0 ? sonde_word_at(address, 0)
                                                                       : 0;
}

/* The caller of a frame that ends at `sp` with a saved frame pointer and a return address. */
static inline SondeCursor sonde_caller_below(SondeSpan stack, uintptr_t sp)
{
    return (SondeCursor){sonde_plain_pc(sonde_stack_word(stack, sp - SONDE_WORD)), sp,
                         sonde_stack_word(stack, sp - 2 * SONDE_WORD)};
}

/* Adds a caller, if it could be one. */
bool sonde_guess(SondeGuesses *guesses, SondeCursor caller);

/* For a compiled method whose frame is built. */
void sonde_guess_from_frame_size(const SondeSpot *spot, uintptr_t nmethod, SondeGuesses *guesses);

/* The caller of a stub that keeps a frame pointer; zero if that is too far away. */
SondeCursor sonde_caller_by_fp(const SondeSpot *spot);

/* Whether the caller's call leads straight into the blob. */
bool sonde_is_direct_caller(SondeCursor caller, uintptr_t blob);

/* The method entry of the interpreter that holds `pc`, or -1. */
static inline int sonde_entry_codelet(uintptr_t pc)
{
    for (int i = 0; i < sonde_layout.n_entry_codelets; i++) {
        if (sonde_span_has(sonde_layout.entry_codelets[i], pc))
            return i;
    }
    return -1;
}
