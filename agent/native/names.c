#include "native/names.h"

#include <errno.h>
#include <inttypes.h>
#define HAVE_DECL_BASENAME 1 /* or libiberty's declaration clashes with musl's */
#include <libiberty/demangle.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "native/eh-frame.h"
#include "native/symbols.h"
#include "recorder.h"

enum {
    MAX_NAME = 1024
};

/* By serial number. */
static SONDE_ARRAY(SondeSymbols *) loaded;

void sonde_native_names_trim(bool all)
{
    for (size_t i = 0; i < loaded.capacity; i++) {
        if (loaded.items[i] && (all || sonde_library_numbered(i)->is_gone)) {
            sonde_symbols_free(loaded.items[i]);
            loaded.items[i] = nullptr;
        }
    }
}

static SondeSymbols *symbols_of(const SondeLibrary *library)
{
    if (!SONDE_RESERVE(loaded, library->serial + (size_t)1))
        return nullptr;
    if (!loaded.items[library->serial])
        loaded.items[library->serial] = sonde_symbols_load(library);
    return loaded.items[library->serial];
}

/* Leaves out parameters, versions, and what compilers append to the parts of a function. */
static void demangle(char name[MAX_NAME])
{
    char *plain = rust_demangle(name, DMGL_NO_OPTS);
    name[1 + strcspn(name + 1, "@")] = 0;
    if (!plain && name[0] == '_' && name[1] == 'Z')
        plain = cplus_demangle_v3(name, DMGL_NO_OPTS);
    if (plain)
        snprintf(name, MAX_NAME, "%s", plain);
    free(plain);

    static const char *const suffixes[] = {".cold", ".part.", ".isra.", ".constprop.",
                                           ".lto_priv."};
    for (size_t i = 0; i < SONDE_COUNT(suffixes); i++) {
        char *suffix = strstr(name + 1, suffixes[i]);
        if (suffix)
            *suffix = 0;
    }
}

uint32_t sonde_function_frame(char *name, const char *library, SondeFrameKind kind)
{
    /* Formats that separate frames and counts have no room for these. */
    char *to = name;
    for (const char *from = name; *from; from++) {
        if (*from != ' ' || to == name || !strchr(",>", to[-1]))
            *to++ = strchr(" ;", *from) ? '_' : *from;
    }
    *to = 0;

    SondeDictionary *dictionary = sonde_recorder_dictionary();
    return sonde_dictionary_frame(
        dictionary, sonde_dictionary_method(dictionary, nullptr, name, nullptr, library), 0, kind);
}

static const char *file_name(const SondeLibrary *library)
{
    if (strcmp(library->path, "/proc/self/exe") == 0)
        return program_invocation_short_name;
    const char *slash = strrchr(library->path, '/');
    return slash ? slash + 1 : library->path;
}

/* The function's start, where the unwind tables tell it, so that its samples add up. */
static uint64_t function_offset(const SondeLibrary *library, uint64_t offset)
{
    uintptr_t start = sonde_eh_frame_function(library, library->bias + offset);
    return start && sonde_library_is_loaded(library) ? start - library->bias : offset;
}

uint32_t sonde_native_frame(uint32_t serial, uint64_t offset)
{
    char name[MAX_NAME];
    const SondeLibrary *library = sonde_library_numbered(serial);
    if (!library)
        return 0;

    SondeSymbols *symbols = symbols_of(library);
    if (symbols && sonde_symbols_find(symbols, offset, name, sizeof name))
        demangle(name);
    else
        snprintf(name, sizeof name, "%s+0x%" PRIx64, file_name(library),
                 function_offset(library, offset));
    return sonde_function_frame(name, file_name(library),
                                library->is_jvm ? SONDE_FRAME_JVM : SONDE_FRAME_NATIVE);
}

uint32_t sonde_native_frame_at(uintptr_t pc)
{
    const SondeLibrary *library = sonde_libraries_are_settled() ? sonde_library_at(pc) : nullptr;
    return library ? sonde_native_frame(library->serial, pc - library->bias) : 0;
}
