#include "store.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <sonde/parallel.h>
#include <sonde/room.h>

#include "cache.h"
#include "system.h"

#define HUGE_PAGE (UINT64_C(2) << 20)
#define SMALL_ARRAY (UINT64_C(1) << 20) /* never worth a file */
#define TRIM_INTERVAL_US 2000
#define IDLE_TRIM_INTERVAL_US 100000

typedef struct {
    void *start;
    uint64_t bytes;
    uint64_t charged_bytes; /* 0 for a file's pages */
} Array;

struct SondeStore {
    SondeLock lock;
    GArray *arrays;
    uint64_t limit_bytes, charged_bytes, file_bytes;
    uint64_t others_mapped_bytes; /* what the process had mapped before */
    GThread *trimmer;
    bool ended;
};

SondeStore *sonde_store_new(uint64_t limit_bytes)
{
    SondeStore *store = g_new0(SondeStore, 1);

    store->arrays = g_array_new(FALSE, FALSE, sizeof(Array));
    /* An unknown room reads as a vast one. */
    store->limit_bytes = limit_bytes ? limit_bytes : (uint64_t)sonde_room().free_bytes;
    store->others_mapped_bytes = sonde_system_mapped_bytes();
    return store;
}

void sonde_store_free(SondeStore *store)
{
    if (!store)
        return;
    if (store->trimmer) {
        sonde_lock(&store->lock);
        store->ended = true;
        sonde_lock_wake_all(&store->lock);
        sonde_unlock(&store->lock);
        g_thread_join(store->trimmer);
    }
    for (unsigned i = 0; i < store->arrays->len; i++) {
        const Array *array = &g_array_index(store->arrays, Array, i);
        munmap(array->start, array->bytes);
    }
    g_array_unref(store->arrays);
    g_free(store);
}

/* Dropping the pages of a shared mapping loses nothing: they stay in the file. */
static void drop_file_pages(SondeStore *store)
{
    for (unsigned i = 0; i < store->arrays->len; i++) {
        const Array *array = &g_array_index(store->arrays, Array, i);
        if (!array->charged_bytes)
            madvise(array->start, array->bytes, MADV_DONTNEED);
    }
}

static void *trim(void *data)
{
    SondeStore *store = data;
    uint64_t before = 0;
    int64_t interval_us = TRIM_INTERVAL_US;

    sonde_lock(&store->lock);
    while (!store->ended) {
        uint64_t mapped = sonde_system_mapped_bytes();
        /* Pages keep coming between two looks, hence the margin. */
        if (mapped + store->charged_bytes > store->limit_bytes / 4 * 3 + store->others_mapped_bytes)
            drop_file_pages(store);
        interval_us =
            mapped != before ? TRIM_INTERVAL_US : MIN(interval_us * 9 / 8, IDLE_TRIM_INTERVAL_US);
        before = mapped;
        sonde_lock_wait_until(&store->lock, g_get_monotonic_time() + interval_us);
    }
    sonde_unlock(&store->lock);
    return nullptr;
}

static void enter(SondeStore *store, Array array)
{
    g_array_append_val(store->arrays, array);
    store->charged_bytes += array.charged_bytes;
    store->file_bytes += array.charged_bytes ? 0 : array.bytes;
    if (!store->trimmer && store->file_bytes &&
        store->charged_bytes + store->file_bytes > store->limit_bytes / 4 * 3)
        store->trimmer = g_thread_try_new("sonde-trim", trim, store, nullptr);
}

static unsigned find(const SondeStore *store, const void *start)
{
    unsigned i = 0;

    while (g_array_index(store->arrays, Array, i).start != start)
        i++;
    return i;
}

static Array withdraw(SondeStore *store, const void *start)
{
    const unsigned i = find(store, start);
    Array array = g_array_index(store->arrays, Array, i);
    g_array_remove_index_fast(store->arrays, i);
    store->charged_bytes -= array.charged_bytes;
    store->file_bytes -= array.charged_bytes ? 0 : array.bytes;
    return array;
}

/* Huge pages spare both the page faults and the TLB misses of random access. */
static void *map_memory(uint64_t bytes)
{
    void *start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        return nullptr;
    if (bytes >= 4 * HUGE_PAGE)
        madvise(start, bytes, MADV_HUGEPAGE);
    return start;
}

/* The space is taken at once, since a full disk would otherwise be a SIGBUS later. */
static void *map_scratch_file(uint64_t bytes, GError **error)
{
    int fd = sonde_cache_scratch_file(error);
    if (fd < 0)
        return nullptr;

    int err = posix_fallocate(fd, 0, (off_t)bytes);
    void *start =
        err ? MAP_FAILED : mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (start == MAP_FAILED)
        sonde_cache_set_write_error(error, err ? err : errno);
    close(fd);
    return start == MAP_FAILED ? nullptr : start;
}

void *sonde_store_reserve(SondeStore *store, uint64_t most_bytes, uint64_t likely_bytes,
                          GError **error)
{
    SONDE_HOLD(&store->lock);
    Array array = {.bytes = MAX(most_bytes, 1), .charged_bytes = MAX(likely_bytes, 1)};

    /* Half is left for the pages of the arrays that go to disk, and for small things. */
    if (most_bytes <= SMALL_ARRAY || store->charged_bytes + likely_bytes <= store->limit_bytes / 2)
        array.start = map_memory(array.bytes);
    if (!array.start) {
        array.start = map_scratch_file(array.bytes, error);
        array.charged_bytes = 0;
    }
    if (array.start)
        enter(store, array);
    return array.start;
}

void *sonde_store_alloc(SondeStore *store, uint64_t bytes, GError **error)
{
    return sonde_store_reserve(store, bytes, bytes, error);
}

void sonde_store_populate(SondeStore *store, void *array, uint64_t bytes)
{
    sonde_lock(&store->lock);
    const Array found = g_array_index(store->arrays, Array, find(store, array));
    sonde_unlock(&store->lock);

    /* In steps, since the call holds up every mmap of the process. Before Linux 5.14 it fails. */
    bytes = MIN(bytes, found.charged_bytes);
    for (uint64_t at = 0; at < bytes; at += HUGE_PAGE)
        if (madvise((char *)array + at, MIN(bytes - at, HUGE_PAGE), MADV_POPULATE_WRITE) != 0)
            return;
}

void sonde_store_release(SondeStore *store, const void *array)
{
    if (!array)
        return;

    sonde_lock(&store->lock);
    Array mapping = withdraw(store, array);
    sonde_unlock(&store->lock);
    munmap(mapping.start, mapping.bytes);
}

void *sonde_store_map(SondeStore *store, const void *array, int fd, uint64_t offset, uint64_t bytes)
{
    SONDE_HOLD(&store->lock);
    Array mapped = {.bytes = MAX(bytes, 1)};

    mapped.start = mmap((void *)array, mapped.bytes, PROT_READ,
                        MAP_SHARED | (array ? MAP_FIXED : 0), fd, (off_t)offset);
    if (mapped.start == MAP_FAILED)
        return nullptr;
    if (array) {
        uint64_t reserved = withdraw(store, array).bytes;
        uint64_t kept = (mapped.bytes + getpagesize() - 1) & -(uint64_t)getpagesize();
        if (reserved > kept)
            munmap((char *)mapped.start + kept, reserved - kept);
    }
    enter(store, mapped);
    return mapped.start;
}
