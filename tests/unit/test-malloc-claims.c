#include <glib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ledger/malloc-claims.h"
#include "vm/peek.h"

enum {
    N_PAGES = 3000
};

/* One mapping, as the kernel merges it of malloc's blocks and other people's data. */
typedef struct {
    char *memory;
    SondeMallocTotals totals;
    bool is_in_block[N_PAGES];
} Scene;

static Scene *scene_new(void)
{
    Scene *scene = g_new0(Scene, 1);

    scene->memory = mmap(nullptr, (size_t)N_PAGES * getpagesize(), PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    g_assert_true(scene->memory != MAP_FAILED);
    return scene;
}

static void write_head(Scene *scene, size_t page, size_t n_pages)
{
    uintptr_t *head = (uintptr_t *)(scene->memory + page * getpagesize());

    head[1] = n_pages * getpagesize() + 2;
}

static void add_block(Scene *scene, size_t page, size_t n_pages)
{
    write_head(scene, page, n_pages);
    memset(scene->is_in_block + page, true, n_pages);
    scene->totals.n_blocks++;
    scene->totals.block_bytes += (int64_t)n_pages * getpagesize();
}

static void check_and_free(Scene *scene)
{
    uintptr_t begin = (uintptr_t)scene->memory, page_bytes = getpagesize();
    SondeMapping mapping = {begin, begin + N_PAGES * page_bytes, SONDE_MAPPING_ANONYMOUS};
    SondeClaims claims = {};
    bool is_claimed[N_PAGES] = {};
    int pages = sonde_pages_open();

    sonde_claims_add_malloc(&claims, &(SondeMappings){.items = &mapping, .n = 1}, pages,
                            &scene->totals);
    for (const SondeClaim *claim = claims.items; claim != claims.items + claims.n; claim++)
        memset(is_claimed + (claim->begin - begin) / page_bytes, true,
               (claim->end - claim->begin) / page_bytes);
    g_assert_cmpmem(is_claimed, N_PAGES, scene->is_in_block, N_PAGES);
    free(claims.items);
    close(pages);
    munmap(scene->memory, N_PAGES * page_bytes);
    g_free(scene);
}

static void test_a_false_head_neither_counts_nor_hides_a_block(void)
{
    Scene *scene = scene_new();

    write_head(scene, 10, 224);
    add_block(scene, 100, 49);
    add_block(scene, N_PAGES - 257, 257);
    check_and_free(scene);
}

static void test_a_false_head_at_a_border_needs_room(void)
{
    Scene *scene = scene_new();

    add_block(scene, 0, 40);
    write_head(scene, 40, 224);
    add_block(scene, 1000, 64);
    check_and_free(scene);
}

static void test_a_block_between_borders_may_be_newer_than_the_totals(void)
{
    Scene *scene = scene_new();

    add_block(scene, 0, 40);
    add_block(scene, 40, N_PAGES - 40);
    scene->totals = (SondeMallocTotals){.n_blocks = 1, .block_bytes = 50L * getpagesize()};
    check_and_free(scene);
}

/* Runs of blocks lie between other data, which has false heads whose ends meet nothing. */
static void test_random_neighbours(void)
{
    for (int round = 0; round < 100; round++) {
        Scene *scene = scene_new();
        size_t page = 0;
        while (page < N_PAGES - 1000) {
            for (int n = g_test_rand_int_range(2, 5); n > 0; n--) {
                size_t n_pages = 2 * (size_t)g_test_rand_int_range(16, 60);
                add_block(scene, page, n_pages);
                page += n_pages;
            }
            /* Blocks start at even pages, false ones at 1 and end at 3 in every 4. */
            write_head(scene, page / 4 * 4 + 5, 4 * (size_t)g_test_rand_int_range(8, 90) + 2);
            page += 2 * (size_t)g_test_rand_int_range(4, 50);
        }
        if (round % 2)
            scene->totals = (SondeMallocTotals){SONDE_UNKNOWN, SONDE_UNKNOWN};
        check_and_free(scene);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_assert_true(sonde_peek_init());
    g_test_add_func("/malloc/false-head", test_a_false_head_neither_counts_nor_hides_a_block);
    g_test_add_func("/malloc/at-a-border", test_a_false_head_at_a_border_needs_room);
    g_test_add_func("/malloc/newer", test_a_block_between_borders_may_be_newer_than_the_totals);
    g_test_add_func("/malloc/random", test_random_neighbours);
    return g_test_run();
}
