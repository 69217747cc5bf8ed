#include "ledger/mappings.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include <sonde/room.h>
#include <sonde/text.h>

#define PAGE_IS_PRESENT (UINT64_C(1) << 63)
#define PAGE_IS_SWAPPED (UINT64_C(1) << 62)
#define PAGE_IS_FILE (UINT64_C(1) << 61)
#define PAGE_IS_EXCLUSIVE (UINT64_C(1) << 56)

static SondeMappingKind kind_of(const char *permissions, const char *path)
{
    static const char *const archives[] = {"*.jsa", "*.aot", nullptr};
    static const char *const jvm_files[] = {"*/lib/modules", "*.jar",        "*/hsperfdata_*",
                                            "/usr/lib/*",    "anon_inode:*", nullptr};

    if (!*path || strncmp(path, "[anon:", 6) == 0 || strncmp(path, "/anon_hugepage", 14) == 0)
        return permissions[0] == 'r' ? SONDE_MAPPING_ANONYMOUS : SONDE_MAPPING_RESERVED;
    if (strcmp(path, "[heap]") == 0)
        return SONDE_MAPPING_BRK;
    if (strcmp(path, "[stack]") == 0)
        return SONDE_MAPPING_MAIN_STACK;
    if (strstr(path, "java_heap") && permissions[3] == 's')
        return SONDE_MAPPING_Z_HEAP;
    if (sonde_any_pattern_matches(archives, path))
        return SONDE_MAPPING_ARCHIVE;
    if (sonde_any_pattern_matches(jvm_files, path))
        return SONDE_MAPPING_FILE;
    if (permissions[3] == 's')
        return SONDE_MAPPING_BUFFER;
    /* A library's variables are like that too, but they are claimed. */
    return permissions[1] == 'w' ? SONDE_MAPPING_PRIVATE_BUFFER : SONDE_MAPPING_FILE;
}

int sonde_mappings_read(SondeMappings *mappings)
{
    FILE *file = fopen("/proc/self/maps", "re");
    char *line = nullptr, permissions[5];
    size_t size;
    int err = 0, path_at;

    if (!file)
        return -errno;
    while (!err && getline(&line, &size, file) > 0) {
        SondeMapping mapping;
        line[strcspn(line, "\n")] = 0;
        // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the kernel wrote them
        if (sscanf(line, "%" SCNxPTR "-%" SCNxPTR " %4s %*s %*s %*s %n", &mapping.begin,
                   &mapping.end, permissions, &path_at) != 3)
            continue;
        mapping.kind = kind_of(permissions, line + path_at);
        /* The list is read in pieces while it changes, so a mapping may come twice. */
        if (mappings->n && mapping.begin < mappings->items[mappings->n - 1].end)
            mapping.begin = mappings->items[mappings->n - 1].end;
        if (mapping.begin < mapping.end && !SONDE_PUSH(*mappings, mapping))
            err = -ENOMEM;
    }
    free(line);
    fclose(file);
    return err;
}

static int compare_address(const void *address, const void *item)
{
    const SondeMapping *mapping = item;
    uintptr_t at = *(const uintptr_t *)address;

    return at < mapping->begin ? -1 : at >= mapping->end;
}

const SondeMapping *sonde_mappings_find(const SondeMappings *mappings, uintptr_t address)
{
    return bsearch(&address, mappings->items, mappings->n, sizeof(SondeMapping), compare_address);
}

int sonde_pages_open(void)
{
    int fd = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    return fd < 0 ? -errno : fd;
}

/* Returns how many it could read. */
static ssize_t read_entries(int fd, uintptr_t begin, size_t n, uint64_t *entries)
{
    off_t offset = (off_t)(begin / getpagesize() * sizeof *entries);

    return pread(fd, entries, n * sizeof *entries, offset) / (ssize_t)sizeof *entries;
}

static bool is_shared_and_anonymous(uint64_t entry)
{
    return (entry & (PAGE_IS_PRESENT | PAGE_IS_FILE | PAGE_IS_EXCLUSIVE)) == PAGE_IS_PRESENT;
}

/* As during a memory snapshot. The loader wrote this pointer's page, and nothing has since. */
static bool shares_pages_with_child(int fd)
{
    static const void *const written_once = (const void *)&written_once;
    uint64_t entry;

    return read_entries(fd, (uintptr_t)written_once, 1, &entry) == 1 &&
           is_shared_and_anonymous(entry);
}

void sonde_pages_read(int fd, uintptr_t begin, size_t n, uint8_t *states)
{
    uint64_t entries[SONDE_PAGE_BATCH];
    ssize_t n_read = read_entries(fd, begin, n, entries);
    bool has_shared = false;

    for (ssize_t i = 0; i < n_read; i++)
        has_shared |= is_shared_and_anonymous(entries[i]);
    /* Without a child, such a page was only read: it is the kernel's zeros, and costs nothing. */
    bool has_zeros = has_shared && !shares_pages_with_child(fd);

    memset(states, SONDE_PAGE_ABSENT, n);
    for (ssize_t i = 0; i < n_read; i++)
        if (entries[i] & PAGE_IS_PRESENT && !(has_zeros && is_shared_and_anonymous(entries[i])))
            states[i] = entries[i] & PAGE_IS_FILE ? SONDE_PAGE_FILE : SONDE_PAGE_ANONYMOUS;
        else if (entries[i] & PAGE_IS_SWAPPED)
            states[i] = SONDE_PAGE_SWAPPED;
}

bool sonde_resident_totals(SondeResident *totals)
{
    int64_t all_kb = sonde_file_number("/proc/self", "status", "VmRSS:");
    int64_t anonymous_kb = sonde_file_number("/proc/self", "status", "RssAnon:");
    int64_t huge_kb = sonde_file_number("/proc/self", "status", "HugetlbPages:");

    if (all_kb == SONDE_UNKNOWN || anonymous_kb == SONDE_UNKNOWN)
        return false;
    *totals = (SondeResident){anonymous_kb * 1024, (all_kb - anonymous_kb) * 1024,
                              MAX(huge_kb, 0) * 1024};
    return true;
}
