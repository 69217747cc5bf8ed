/* The guesses at a caller that are the same on every CPU. Signal-safe. */
#include "vm/arch.h"

enum {
    MAX_STUB_FRAME = 8192
};

bool sonde_guess(SondeGuesses *guesses, SondeCursor caller)
{
    if (guesses->n == SONDE_MAX_GUESSES || !sonde_code_is_return_address(caller.pc))
        return false;
    guesses->callers[guesses->n++] = caller;
    return true;
}

/* A method that ran earlier at the same depth may have left its return address in this one's frame.
 * Its supposed caller is then seen to have called this method instead. A call to one of this
 * method's stubs is its own call of interpreted code. */
static bool is_left_over(const SondeSpot *spot, SondeCursor caller, uintptr_t nmethod)
{
    const int method = sonde_layout.nmethod.method;
    uintptr_t blob = sonde_code_find(caller.pc);

    if (!blob || !sonde_blob_is_nmethod(blob) ||
        sonde_word_at(blob, method) == sonde_word_at(nmethod, method))
        return false;

    SondeCursor above = sonde_caller_below(spot->stack, caller.sp + sonde_blob_frame_size(blob));
    return sonde_span_has((SondeSpan){nmethod, sonde_nmethod_stubs(nmethod)},
                          sonde_arch_call_target(above.pc));
}

static bool could_be_caller(const SondeSpot *spot, SondeCursor caller, uintptr_t nmethod,
                            bool is_strict)
{
    return sonde_code_may_have_called(caller.pc, nmethod, is_strict) &&
           !is_left_over(spot, caller, nmethod);
}

void sonde_guess_from_frame_size(const SondeSpot *spot, uintptr_t nmethod, SondeGuesses *guesses)
{
    uintptr_t end = spot->at.sp + sonde_blob_frame_size(nmethod);
    SondeCursor caller = sonde_caller_below(spot->stack, end);
    if (could_be_caller(spot, caller, nmethod, false) && sonde_guess(guesses, caller))
        return;

    /* Barriers and intrinsics push registers for a moment. Old return addresses lie about too. */
    for (int words = 1; words <= SONDE_MAX_PUSHED_WORDS && guesses->n < 2; words++) {
        caller = sonde_caller_below(spot->stack, end + words * SONDE_WORD);
        if (could_be_caller(spot, caller, nmethod, true))
            sonde_guess(guesses, caller);
    }
}

SondeCursor sonde_caller_by_fp(const SondeSpot *spot)
{
    if (spot->at.fp - spot->at.sp >= MAX_STUB_FRAME)
        return (SondeCursor){};
    return sonde_caller_below(spot->stack, spot->at.fp + 2 * SONDE_WORD);
}

bool sonde_is_direct_caller(SondeCursor caller, uintptr_t blob)
{
    return sonde_span_has(sonde_blob_span(blob), sonde_arch_call_target(caller.pc));
}
