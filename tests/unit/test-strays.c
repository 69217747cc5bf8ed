#include <glib.h>

#include "vm/layout.h"
#include "vm/strays.h"

typedef struct {
    int32_t pc, scope;
} PcDesc;

/* A scope is one byte here: its caller's offset. */
enum {
    CALL = 1,
    CALLEE = 2,
    LOOP = 3,
    N_SCOPES = 40
};
static const uint8_t scopes[N_SCOPES] = {[CALLEE] = CALL};

/* The instructions end at 0, 1, 2 and so on. Returns the scope for the one at `pc`. */
static int32_t resolve(const int32_t *order, int n, int pc)
{
    g_autofree PcDesc *pcs = g_new(PcDesc, n);

    for (int i = 0; i < n; i++)
        pcs[i] = (PcDesc){i, order[i]};
    SondePositions positions = {(uint8_t *)pcs, scopes, n * sizeof *pcs, sizeof scopes};
    return sonde_run_unless_stray(&positions, (SondeRun){pc - 1, pc, order[pc]}).scope;
}

static void test_a_call_away_from_its_callee_gives_way(void)
{
    const int32_t order[] = {CALLEE, LOOP, CALL, LOOP + 1, CALL, LOOP + 2, CALL, 0};

    g_assert_cmpint(resolve(order, G_N_ELEMENTS(order), 2), ==, LOOP + 1);
    g_assert_cmpint(resolve(order, G_N_ELEMENTS(order), 6), ==, LOOP + 2);
}

static void test_receiver_checks_and_unrolled_loops_stay(void)
{
    int32_t order[90];

    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        order[i] = CALL + i % 3;
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        g_assert_cmpint(resolve(order, G_N_ELEMENTS(order), i), ==, order[i]);
}

static void test_a_scattered_position_gives_way_without_a_callee(void)
{
    int32_t order[40];

    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        order[i] = i % 2 ? LOOP + i / 2 : CALL;
    g_assert_cmpint(resolve(order, G_N_ELEMENTS(order), 4), ==, order[5]);
    g_assert_cmpint(resolve(order, 10, 4), ==, CALL);
}

static void test_torn_tables_give_one_of_their_scopes(void)
{
    for (int round = 0; round < 2000; round++) {
        int n = g_test_rand_int_range(1, 60), size = g_test_rand_int_range(1, N_SCOPES);
        g_autofree PcDesc *pcs = g_new(PcDesc, n);
        g_autofree uint8_t *bytes = g_malloc(size);
        for (int i = 0; i < n; i++)
            pcs[i] = (PcDesc){g_test_rand_int(), g_test_rand_int_range(-2, size + 2)};
        for (int i = 0; i < size; i++)
            bytes[i] = g_test_rand_int_range(0, i % 4 ? size : 256);

        SondePositions positions = {(uint8_t *)pcs, bytes, n * sizeof *pcs, size};
        SondeRun run = {0, g_test_rand_int(), pcs[0].scope};
        int32_t scope = sonde_run_unless_stray(&positions, run).scope;
        int found = 0;
        for (int i = 0; i < n; i++)
            found += pcs[i].scope == scope;
        g_assert_cmpint(found, >, 0);
    }
}

int main(int argc, char **argv)
{
    sonde_layout.pc_desc.size = sizeof(PcDesc);
    sonde_layout.pc_desc.scope_offset = offsetof(PcDesc, scope);

    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/strays/apart", test_a_call_away_from_its_callee_gives_way);
    g_test_add_func("/strays/true", test_receiver_checks_and_unrolled_loops_stay);
    g_test_add_func("/strays/scattered", test_a_scattered_position_gives_way_without_a_callee);
    g_test_add_func("/strays/torn", test_torn_tables_give_one_of_their_scopes);
    return g_test_run();
}
