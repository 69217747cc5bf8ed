/* names.h: the dictionary's frames for native code. Only for the agent's thread.
 * Each returns 0 for code that it cannot place. */
#pragma once

#include <sonde/model.h>

uint32_t sonde_native_frame(uint32_t serial, uint64_t offset);

/* For an address that was in no known library when it was sampled. */
uint32_t sonde_native_frame_at(uintptr_t pc);

uint32_t sonde_kernel_frame(uintptr_t pc);

/* A frame for a function, whose name is changed so that it has no space or semicolon. */
uint32_t sonde_function_frame(char *name, const char *library, SondeFrameKind kind);

/* Frees the symbols, and closes the files, of all libraries or of those that were unloaded. */
void sonde_native_names_trim(bool all);
