/* mappings.h: the process's address space, and which of its pages are resident.
 *
 * /proc/self/smaps would tell the same, but it holds the lock on the address space while it counts
 * a whole mapping, which for a large heap stalls the application. */
#pragma once

#include <sonde/base.h>

#define SONDE_PAGE_BATCH 512

typedef enum {
    SONDE_MAPPING_RESERVED, /* anonymous, and not accessible */
    SONDE_MAPPING_ANONYMOUS,
    SONDE_MAPPING_BRK,
    SONDE_MAPPING_MAIN_STACK,
    SONDE_MAPPING_Z_HEAP,
    SONDE_MAPPING_ARCHIVE,
    SONDE_MAPPING_BUFFER,
    SONDE_MAPPING_PRIVATE_BUFFER, /* whose written pages are anonymous */
    SONDE_MAPPING_FILE,
} SondeMappingKind;

typedef struct {
    uintptr_t begin, end;
    SondeMappingKind kind;
} SondeMapping;

typedef SONDE_ARRAY(SondeMapping) SondeMappings;

/* In the order of their addresses. Returns 0 or a negative errno. */
int sonde_mappings_read(SondeMappings *mappings);
const SondeMapping *sonde_mappings_find(const SondeMappings *mappings,
                                        uintptr_t address); /* or nullptr */

typedef enum {
    SONDE_PAGE_ABSENT,
    SONDE_PAGE_SWAPPED,
    SONDE_PAGE_ANONYMOUS,
    SONDE_PAGE_FILE, /* or shared memory */
} SondePageState;

static inline bool sonde_page_is_resident(SondePageState state)
{
    return state > SONDE_PAGE_SWAPPED;
}

/* Returns a descriptor, or a negative errno. */
int sonde_pages_open(void);
/* Gives the states of `n` pages, which is at most SONDE_PAGE_BATCH. */
void sonde_pages_read(int fd, uintptr_t begin, size_t n, uint8_t *states);

typedef struct {
    int64_t anonymous_bytes, file_bytes;
    int64_t huge_bytes; /* of -XX:+UseLargePages, which the resident size leaves out */
} SondeResident;

/* The kernel's own totals. False if it does not give them. */
bool sonde_resident_totals(SondeResident *totals);
