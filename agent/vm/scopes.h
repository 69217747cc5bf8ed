/* scopes.h: which methods a compiled one is running at an address. Not signal-safe. */
#pragma once

#include "vm/code.h"

#define SONDE_MAX_SCOPES 128

typedef struct {
    uintptr_t method;
    int bci; /* -1 if it is unknown */
} SondeScope;

/* Gives the innermost inlined method first, and the compiled method itself last. `pc` is the end
 * of an instruction, or the blob's address for the method's entry. Returns the number of scopes.
 * The JVM may free the code meanwhile: check afterwards that it is still the same. */
int sonde_nmethod_scopes(uintptr_t blob, uintptr_t pc, SondeScope scopes[SONDE_MAX_SCOPES]);

/* Gives each Method that has left code of its own in the compiled one, once. Returns their number,
 * or -1 if that cannot be read. Check the code afterwards here too. */
int sonde_nmethod_inlined(uintptr_t blob, uintptr_t *methods, int max_methods);

/* 0 for the wrapper of a native method, 1 to 3 for C1, 4 for C2 or Graal. */
int sonde_nmethod_level(uintptr_t blob);
