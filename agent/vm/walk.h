/* walk.h: the walker's state, shared by its files. Everything here is signal-safe.
 *
 * It reads only the thread's own stack and JavaThread, the code cache, and libraries that stay
 * loaded; anything else goes through peek.h. So a wrong turn gives a broken stack, never a fault.
 */
#pragma once

#include "vm/arch.h"
#include "vm/raw.h"

typedef enum {
    SONDE_WALK_ROOT,    /* the thread's first frame was reached */
    SONDE_WALK_FULL,    /* there is no room for more */
    SONDE_WALK_LOST,    /* the next frame makes no sense */
    SONDE_WALK_GOES_ON, /* at the cursor */
} SondeWalkEnd;

typedef struct {
    SondeSpan stack;
    uint64_t *next, *end;
    uintptr_t java_thread; /* may be 0 */
    bool java_only;
    const struct SondeLibrary *verified; /* the last one that was seen to be still loaded */
} SondeWalk;

/* Each returns the number of words. */
size_t sonde_walk_interrupted(SondeSpan stack, uintptr_t java_thread, const ucontext_t *context,
                              uint64_t *words, size_t max_words);
size_t sonde_walk_from_anchor(SondeSpan stack, uintptr_t java_thread, uint64_t *words,
                              size_t max_words);

/* Follows native frames. Goes on when it comes to generated code; if a signal interrupted that
 * code, `spot->context` is that signal's. */
SondeWalkEnd sonde_walk_native(SondeWalk *walk, SondeSpot *spot);

bool sonde_follows_native_call(uintptr_t pc);

static inline bool sonde_walk_add(SondeWalk *walk, uint64_t word)
{
    if (walk->next == walk->end)
        return false;
    *walk->next++ = word;
    return true;
}
