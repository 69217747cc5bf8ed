/* elf-file.h: a library's file, and its separate debug file.
 *
 * Files are read and never mapped, since one that is cut short meanwhile would raise SIGBUS. */
#pragma once

#include <elf.h>

#include "native/library.h"

typedef struct {
    int fd;
    uint64_t size;
    Elf64_Shdr *sections;
    size_t n_sections, names_section;
} SondeElf;

/* Opens the file that was loaded. False if it is gone, or another has taken its name. */
bool sonde_elf_open_library(SondeElf *elf, const SondeLibrary *library);

/* Finds it by build id or by .gnu_debuglink, in the places where GDB looks. */
bool sonde_elf_open_debug(SondeElf *debug, const SondeElf *elf, const char *library_path);

void sonde_elf_close(SondeElf *elf);

/* The first section of a type, or nullptr. */
const Elf64_Shdr *sonde_elf_section(const SondeElf *elf, uint32_t type);
