/* The ledger's reading of this process's own malloc, against what glibc says of it. */
#include <glib.h>
#include <malloc.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ledger/chunks.h"
#include "ledger/malloc-claims.h"
#include "vm/peek.h"

enum {
    MB = 1 << 20,
    N_CHUNKS = 20000
};

typedef struct {
    SondeChunkSums sums;
    SondeMallocTotals totals;
    int64_t block_bytes;
} Reading;

static Reading read_with(int pages)
{
    SondeMappings mappings = {};
    SondeClaims claims = {};
    Reading reading = {};

    g_assert_cmpint(sonde_mappings_read(&mappings), ==, 0);
    reading.totals = sonde_malloc_totals(&mappings);
    sonde_claims_add_malloc(&claims, &mappings, pages, &reading.totals);
    for (size_t i = 0; i < claims.n; i++) {
        const SondeClaim *claim = &claims.items[i];
        if (claim->part == SONDE_PART_ARENAS)
            sonde_chunks_add(pages, claim->begin, claim->end, &reading.sums);
        else
            reading.block_bytes += (int64_t)(claim->end - claim->begin);
    }
    free(claims.items);
    free(mappings.items);
    close(pages);
    return reading;
}

static Reading read_all(void)
{
    return read_with(sonde_pages_open());
}

static void *touched(size_t size)
{
    void *block = g_malloc(size);

    explicit_bzero(block, size);
    return block;
}

static void test_blocks_agree_with_mallinfo(void)
{
    g_autofree char *whole = touched(40L * MB);
    g_autofree char *split = touched(50L * MB);

    g_assert_cmpint(madvise((void *)((uintptr_t)(split + MB) & -MB), 8L * MB, MADV_DONTDUMP), ==,
                    0);
    Reading reading = read_all();
    g_assert_cmpint(reading.totals.n_blocks, ==, mallinfo2().hblks);
    g_assert_cmpint(reading.totals.block_bytes, ==, mallinfo2().hblkhd);
    g_assert_cmpint(reading.block_bytes, ==, mallinfo2().hblkhd);
}

/* About 120 MB, which is several heaps in a thread's arena. */
static void *free_at_random(void *unused)
{
    static void *chunks[N_CHUNKS];
    int64_t freed_bytes = 0;

    for (int i = 0; i < N_CHUNKS; i++)
        chunks[i] = touched(g_test_rand_int_range(1100, i % 20 ? 6000 : 100000));
    Reading before = read_all();
    for (int i = 0; i < N_CHUNKS; i++) {
        if (i % 4 && g_test_rand_bit()) {
            freed_bytes += (int64_t)(malloc_usable_size(chunks[i]) + sizeof(size_t));
            g_clear_pointer(&chunks[i], g_free);
        }
    }
    Reading after = read_all();

    g_assert_cmpint(after.sums.unread_bytes, ==, 0);
    g_assert_cmpfloat_with_epsilon(after.sums.free_bytes - before.sums.free_bytes, freed_bytes,
                                   0.01 * freed_bytes);
    /* This gives back the pages inside free chunks, which mallinfo() cannot tell. */
    malloc_trim(0);
    g_assert_cmpint(read_all().sums.free_bytes, <, 0.7 * freed_bytes);
    for (int i = 0; i < N_CHUNKS; i++)
        g_free(chunks[i]);
    return nullptr;
}

static void test_free_bytes_in_the_main_arena(void)
{
    free_at_random(nullptr);
}

static void test_free_bytes_in_a_threads_arena(void)
{
    g_thread_join(g_thread_new("malloc", free_at_random, nullptr));
}

static _Atomic enum {
    FILLING,
    CHURNING,
    OVER
} stage;

/* Keeps 40 MB in use, and keeps replacing its pieces with others of another size. */
static void *churn(void *seed)
{
    static void *chunks[N_CHUNKS];
    g_autoptr(GRand) dice = g_rand_new_with_seed(GPOINTER_TO_UINT(seed));

    for (int i = 0; stage != OVER; i++) {
        void **chunk = &chunks[i < N_CHUNKS ? i : g_rand_int_range(dice, 0, N_CHUNKS)];
        g_free(*chunk);
        *chunk = touched(g_rand_int_range(dice, 16, 4000));
        if (i == 10 * N_CHUNKS)
            stage = CHURNING;
    }
    for (int i = 0; i < N_CHUNKS; i++)
        g_free(chunks[i]);
    return nullptr;
}

static void test_a_busy_arena_gives_no_wrong_figure(void)
{
    malloc_trim(0);
    int64_t idle_bytes = read_all().sums.free_bytes;
    GThread *thread = g_thread_new("churn", churn, GUINT_TO_POINTER(g_test_rand_int()));
    int n_whole = 0;

    while (stage == FILLING)
        g_usleep(1000);
    for (int i = 0; i < 30; i++) {
        SondeChunkSums sums = read_all().sums;
        g_assert_cmpint(sums.free_bytes - idle_bytes, <, 6L * MB);
        n_whole += sums.unread_bytes == 0;
    }
    stage = OVER;
    g_thread_join(thread);
    g_test_message("%d whole", n_whole);
    g_assert_cmpint(n_whole, >, 0);
}

/* A copy of the page map for the block, which says that its first page is swapped out. */
static void test_a_block_whose_head_is_swapped_out_is_found(void)
{
    g_autofree char *block = touched(40L * MB);
    const uint64_t is_swapped = UINT64_C(1) << 62;
    uintptr_t page = (uintptr_t)block / getpagesize();
    int pages = memfd_create("pagemap", MFD_CLOEXEC);

    /* Sets it apart from the mapping below. */
    g_assert_cmpint(mprotect((void *)(page * getpagesize()), 40L * MB, PROT_READ), ==, 0);
    g_assert_cmpint(
        pwrite(pages, &is_swapped, sizeof is_swapped, (off_t)(page * sizeof is_swapped)), ==,
        sizeof is_swapped);
    g_assert_cmpint(read_with(pages).block_bytes, ==, 40L * MB + getpagesize());
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_assert_true(sonde_peek_init());
    /* The sanitizers bring their own. */
    if (sonde_malloc_is_glibc()) {
        g_test_add_func("/chunks/blocks", test_blocks_agree_with_mallinfo);
        g_test_add_func("/chunks/swapped", test_a_block_whose_head_is_swapped_out_is_found);
        g_test_add_func("/chunks/main", test_free_bytes_in_the_main_arena);
        g_test_add_func("/chunks/thread", test_free_bytes_in_a_threads_arena);
        g_test_add_func("/chunks/busy", test_a_busy_arena_gives_no_wrong_figure);
    }
    return g_test_run();
}
