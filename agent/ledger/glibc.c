#include "ledger/glibc.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#define ARENA_BYTES ((uintptr_t)64 << 20)
#define BLOCK_IS_MAPPED 2

/* The fields of mallinfo2(), which came with glibc 2.33, and of mallinfo(). */
enum {
    ARENA,
    N_MAPPED = 3,
    MAPPED = 4,
    USED = 7,
    N_FIELDS = 10
};

typedef struct {
    size_t fields[N_FIELDS];
} WideInfo;

typedef struct {
    unsigned fields[N_FIELDS];
} NarrowInfo;

bool sonde_malloc_is_glibc(void)
{
    Dl_info library;

    return dladdr(dlsym(RTLD_DEFAULT, "malloc"), &library) && library.dli_fname &&
           strstr(library.dli_fname, "libc.so.6");
}

SondeMallocTotals sonde_malloc_totals(void)
{
    WideInfo (*wide)(void) = (WideInfo (*)(void))dlsym(RTLD_DEFAULT, "mallinfo2");
    NarrowInfo (*narrow)(void) = (NarrowInfo (*)(void))dlsym(RTLD_DEFAULT, "mallinfo");

    if (wide) {
        WideInfo info = wide();
        return (SondeMallocTotals){(int64_t)info.fields[USED], (int64_t)info.fields[N_MAPPED],
                                   (int64_t)info.fields[MAPPED]};
    }
    if (narrow) {
        NarrowInfo info = narrow();
        return (SondeMallocTotals){info.fields[USED], info.fields[N_MAPPED], info.fields[MAPPED],
                                   true};
    }
    return (SondeMallocTotals){SONDE_UNKNOWN};
}

bool sonde_malloc_may_start_arena(uintptr_t page)
{
    return page % ARENA_BYTES == 0;
}

/* Its head holds the arena, the heap before it, its size, and the size that is accessible. */
size_t sonde_malloc_arena_at(uintptr_t page, const SondePageHead *head)
{
    uintptr_t arena = head->words[0], size = head->words[2], accessible = head->words[3];
    bool is_arena = sonde_malloc_may_start_arena(page) && arena && arena % ARENA_BYTES < 256 &&
                    head->words[1] % ARENA_BYTES == 0 && size && size <= accessible &&
                    accessible <= ARENA_BYTES && accessible % getpagesize() == 0;

    return is_arena ? ARENA_BYTES : 0;
}

/* Its head holds 0, and its size with a flag. */
size_t sonde_malloc_block_at(const SondePageHead *head)
{
    uintptr_t size = head->words[1] - BLOCK_IS_MAPPED;

    return head->words[0] == 0 && size % getpagesize() == 0 ? size : 0;
}
