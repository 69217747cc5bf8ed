#include "trace/arena.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A stale line probe may read this far past its method's node. */
#define SLACK_NODES (1 << 16)

SondeArena *sonde_arena;

static void *map(size_t size, int protection)
{
    void *start =
        mmap(nullptr, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        return nullptr;

    /* Most of it stays untouched, and a huge page would make one counter cost 2 MB. */
    madvise(start, size, MADV_NOHUGEPAGE);
    return start;
}

#define USED_SIZE(n_nodes) (sizeof(SondeArena) + ((n_nodes) + SLACK_NODES) * sizeof(SondeTraceNode))
static_assert(USED_SIZE(SONDE_MAX_NODES) <= SONDE_ARENA_HALF, "the halves must not overlap");

int sonde_arena_open(size_t n_nodes)
{
    if (!sonde_arena)
        sonde_arena = map(2 * SONDE_ARENA_HALF, PROT_NONE);
    if (!sonde_arena)
        return -errno;

    for (int half = 0; half < 2; half++)
        if (mprotect((char *)sonde_arena + half * SONDE_ARENA_HALF, USED_SIZE(n_nodes),
                     PROT_READ | PROT_WRITE))
            return -errno;
    return 0;
}

void *sonde_map_lazily(size_t size)
{
    return map(size, PROT_READ | PROT_WRITE);
}

void sonde_zero_pages(void *start, size_t size)
{
    size_t page = sysconf(_SC_PAGESIZE);
    char *end = (char *)start + size;
    char *first = (char *)start + -(uintptr_t)start % page;
    char *last = end - (uintptr_t)end % page;

    if (first < last && madvise(first, last - first, MADV_DONTNEED) == 0) {
        memset(start, 0, first - (char *)start);
        memset(last, 0, end - last);
    } else {
        memset(start, 0, size);
    }
}
