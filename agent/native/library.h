/* library.h: the program and the shared libraries of this process.
 *
 * A library may be unloaded at any time, and another loaded in its place. So each load has a serial
 * number, and a record that lasts for good. */
#pragma once

#include "vm/layout.h"

/* The headers, the build id and the first symbols lie within so many bytes of a library's start. */
#define SONDE_LIBRARY_HEAD 1024

typedef struct SondeLibrary {
    uint32_t serial;
    bool is_permanent; /* it cannot be unloaded, so its memory may be read directly */
    bool is_jvm;
    bool is_gone; /* as of the last refresh */
    uintptr_t bias;
    SondeSpan image, code;
    SondeSpan unwind_segment; /* holds .eh_frame_hdr and .eh_frame */
    uintptr_t unwind_index, dynamic;
    uint64_t fingerprint; /* the hash of its head */
    const char *path;
} SondeLibrary;

/* Notices what was loaded and unloaded. Cheap if nothing was. Only for the agent's thread. */
void sonde_libraries_refresh(void);

/* Whether an address that was in no known library a moment ago can have been in one library only.
 * Only for the agent's thread. */
bool sonde_libraries_are_settled(void);

/* The rest is signal-safe. */

/* For code that runs in no known library. Wakes the agent's thread, but seldom. */
void sonde_libraries_ask_for_refresh(void);

/* The library whose code held the address at the last refresh, or nullptr. */
const SondeLibrary *sonde_library_at(uintptr_t pc);

const SondeLibrary *sonde_library_numbered(uint32_t serial);

/* Costs a system call, unless the library is permanent. */
bool sonde_library_is_loaded(const SondeLibrary *library);

/* Copies from the library's unwind tables. False for any other address. */
bool sonde_library_read_tables(const SondeLibrary *library, void *to, uintptr_t from, size_t size);
