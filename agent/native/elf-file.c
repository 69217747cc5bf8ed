#include "native/elf-file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sonde/index.h>

#define DEBUG_ROOT "/usr/lib/debug"

enum {
    MAX_ID = 64,
    /* The agent's thread would be held up for too long by the checksum of a larger file. */
    MAX_CHECKED_BYTES = 64 << 20
};

static bool read_at(const SondeElf *elf, void *to, size_t size, uint64_t offset)
{
    return pread(elf->fd, to, size, (off_t)offset) == (ssize_t)size;
}

void sonde_elf_close(SondeElf *elf)
{
    if (elf->fd >= 0)
        close(elf->fd);
    free(elf->sections);
    *elf = (SondeElf){.fd = -1};
}

static bool read_sections(SondeElf *elf)
{
    struct stat status;
    Elf64_Ehdr header;
    if (fstat(elf->fd, &status) != 0 || !S_ISREG(status.st_mode) ||
        !read_at(elf, &header, sizeof header, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_shentsize != sizeof(Elf64_Shdr) || header.e_shstrndx >= header.e_shnum)
        return false;

    elf->size = status.st_size;
    elf->n_sections = header.e_shnum;
    elf->names_section = header.e_shstrndx;
    elf->sections = calloc(elf->n_sections, sizeof *elf->sections);
    return elf->sections &&
           read_at(elf, elf->sections, elf->n_sections * sizeof *elf->sections, header.e_shoff);
}

static bool open_file(SondeElf *elf, const char *path)
{
    *elf = (SondeElf){.fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    if (elf->fd >= 0 && read_sections(elf))
        return true;
    sonde_elf_close(elf);
    return false;
}

bool sonde_elf_open_library(SondeElf *elf, const SondeLibrary *library)
{
    uint64_t head[SONDE_LIBRARY_HEAD / sizeof(uint64_t)];
    if (open_file(elf, library->path) && read_at(elf, head, sizeof head, 0) &&
        sonde_hash(head, sizeof head) == library->fingerprint)
        return true;
    sonde_elf_close(elf);
    return false;
}

const Elf64_Shdr *sonde_elf_section(const SondeElf *elf, uint32_t type)
{
    for (size_t i = 0; i < elf->n_sections; i++) {
        if (elf->sections[i].sh_type == type)
            return &elf->sections[i];
    }
    return nullptr;
}

/* Returns the size of a small section, or 0. */
static size_t read_named(const SondeElf *elf, const char *wanted, void *to, size_t max_size)
{
    char name[32];
    size_t length = strlen(wanted) + 1;

    for (const Elf64_Shdr *at = elf->sections; at < elf->sections + elf->n_sections; at++) {
        if (at->sh_size <= max_size &&
            read_at(elf, name, length, elf->sections[elf->names_section].sh_offset + at->sh_name) &&
            memcmp(name, wanted, length) == 0)
            return read_at(elf, to, at->sh_size, at->sh_offset) ? at->sh_size : 0;
    }
    return 0;
}

/* In hexadecimal; "" if there is none. */
static void read_build_id(const SondeElf *elf, char text[2 * MAX_ID + 1])
{
    struct {
        Elf64_Nhdr header;
        char owner[4];
        uint8_t id[MAX_ID];
    } note = {};

    read_named(elf, ".note.gnu.build-id", &note, sizeof note);
    *text = 0;
    for (size_t i = 0; i < MIN(note.header.n_descsz, (size_t)MAX_ID); i++)
        snprintf(text + 2 * i, 3, "%02x", note.id[i]);
}

static bool has_checksum(const SondeElf *elf, uint32_t wanted)
{
    uint32_t table[256], sum = UINT32_MAX;
    uint8_t bytes[8192];

    for (uint32_t i = 0; i < SONDE_COUNT(table); i++) {
        table[i] = i;
        for (int bit = 0; bit < 8; bit++)
            table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xedb88320 : 0);
    }
    for (uint64_t at = 0; at < elf->size; at += sizeof bytes) {
        size_t size = MIN(sizeof bytes, elf->size - at);
        if (elf->size > MAX_CHECKED_BYTES || !read_at(elf, bytes, size, at))
            return false;
        for (size_t i = 0; i < size; i++)
            sum = sum >> 8 ^ table[(sum ^ bytes[i]) & 0xff];
    }
    return ~sum == wanted;
}

static bool open_matching(SondeElf *debug, const char *path, const char *id, uint32_t checksum)
{
    char found[2 * MAX_ID + 1];
    if (!open_file(debug, path))
        return false;
    read_build_id(debug, found);
    if (sonde_elf_section(debug, SHT_SYMTAB) &&
        (*id ? strcmp(id, found) == 0 : has_checksum(debug, checksum)))
        return true;
    sonde_elf_close(debug);
    return false;
}

bool sonde_elf_open_debug(SondeElf *debug, const SondeElf *elf, const char *library_path)
{
    static const struct {
        const char *root, *below;
    } places[] = {{"", ""}, {"", ".debug/"}, {DEBUG_ROOT, ""}};
    char id[2 * MAX_ID + 1], link[NAME_MAX + 8], path[PATH_MAX];

    read_build_id(elf, id);
    if (*id) {
        snprintf(path, sizeof path, DEBUG_ROOT "/.build-id/%.2s/%s.debug", id, id + 2);
        if (open_matching(debug, path, id, 0))
            return true;
    }

    uint32_t checksum;
    const char *slash = strrchr(library_path, '/');
    size_t size = read_named(elf, ".gnu_debuglink", link, sizeof link);
    if (size <= sizeof checksum || !slash)
        return false;
    memcpy(&checksum, link + size - sizeof checksum, sizeof checksum);
    link[size - sizeof checksum] = 0;
    for (size_t i = 0; i < SONDE_COUNT(places); i++) {
        snprintf(path, sizeof path, "%s%.*s/%s%s", places[i].root, (int)(slash - library_path),
                 library_path, places[i].below, link);
        if (open_matching(debug, path, id, checksum))
            return true;
    }
    return false;
}
