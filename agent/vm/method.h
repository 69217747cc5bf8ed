/* method.h: names and lines for HotSpot's Method structures. Only for the agent's thread.
 *
 * The memory of an unloaded class is soon another's. So a stack comes with an epoch (lifetime.h),
 * and a Method is named only if it is known to have been the same then. */
#pragma once

#include "vm/layout.h"
#include "vm/lifetime.h"

typedef struct {
    uint32_t id; /* in the recorder's dictionary */
    uintptr_t code;
    uint16_t code_size;
    bool is_native;
} SondeVmMethod;

/* After this, each Method is compared with its memory again before it is used. */
void sonde_methods_refresh(void);

/* nullptr if that is no Method, or may have been another at the epoch. Lasts until the next call.
 */
const SondeVmMethod *sonde_method_at(uintptr_t address, uint64_t epoch);

/* The same for one that had a frame at the epoch, and so cannot have been unloaded by then. */
const SondeVmMethod *sonde_method_running(uintptr_t address, uint64_t epoch);

/* By the id of any method that was ever found here; otherwise 0. */
unsigned sonde_method_bytecode_size(uint32_t id);

/* 0 if it is unknown. */
uint32_t sonde_method_line(const SondeVmMethod *method, int bci);

/* Adds a method to the dictionary. The class is a signature or an internal name. */
uint32_t sonde_method_intern(const char *class_name, const char *name, const char *signature,
                             const char *file);
