#include <glib.h>

#include "vm/flow.h"

#ifdef __x86_64__
#define CODE(text) (const uint8_t *)(text), sizeof(text) - 1

static void assert_size(const uint8_t *code, size_t size)
{
    g_assert_cmpint(sonde_instruction_at(code, size).size, ==, size);
    g_assert_false(sonde_flow_ends(code, size));
    g_assert_cmpint(sonde_instruction_at(code, size - 1).flow, ==, SONDE_FLOW_UNKNOWN);
}

static void test_sizes(void)
{
    assert_size(CODE("\x55"));                                     /* push rbp */
    assert_size(CODE("\x89\x84\x24\x00\xc0\xfe\xff"));             /* mov [rsp - n], eax */
    assert_size(CODE("\x85\x05\xe9\xe9\xe9\x00"));                 /* test [rip + n], eax */
    assert_size(CODE("\x49\xba\xa0\xcb\x96\x38\x98\x7f\x00\x00")); /* mov r10, n */
    assert_size(CODE("\x66\xc7\x40\x08\xc3\xc3"));                 /* mov word [rax + 8], n */
    assert_size(CODE("\xf7\xc3\x01\x00\x00\x00"));                 /* test ebx, 1 */
    assert_size(CODE("\xf7\xdb"));                                 /* neg ebx */
    assert_size(CODE("\x41\xff\xd2"));                             /* call r10 */
    assert_size(CODE("\x0f\x85\x48\x08\x00\x00"));                 /* jne */
    assert_size(CODE("\x66\x0f\x3a\x61\x07\x0c"));                 /* pcmpestri */
    assert_size(CODE("\xc5\xf8\x77"));                             /* vzeroupper */
    assert_size(CODE("\xc4\xe3\x7d\x39\xd1\x01"));                 /* vextracti128 */
    assert_size(CODE("\x62\xf1\xfe\x48\x7f\x47\x01"));             /* vmovdqu64 */
}

/* The code is all that is left of a run that began 50 bytes before it, at 100. */
static SondeExit exit_of(const uint8_t *code, size_t size)
{
    return sonde_flow_exit((SondeRun){50, 100 + (int)size, 1}, 100, code, size);
}

static void test_a_jump_or_a_return_leaves_the_run(void)
{
    g_assert_cmpint(exit_of(CODE("\x90\xeb\x10\x90")).flow, ==, SONDE_FLOW_JUMP);
    g_assert_cmpint(exit_of(CODE("\x90\xeb\x10\x90")).target, ==, 119);
    g_assert_cmpint(exit_of(CODE("\xe9\xa0\xff\xff\xff\x90")).target, ==, 9);
    g_assert_cmpint(exit_of(CODE("\x5d\xc3\x90")).flow, ==, SONDE_FLOW_RETURN);
}

static void test_other_code_stays_in_it(void)
{
    g_assert_cmpint(exit_of(CODE("\x90\xeb\x10")).flow, ==, SONDE_FLOW_NEXT);     /* the last */
    g_assert_cmpint(exit_of(CODE("\xeb\x01\xc3\x90")).flow, ==, SONDE_FLOW_NEXT); /* skipped */
    g_assert_cmpint(exit_of(CODE("\x90\xeb\xfd\x90")).flow, ==, SONDE_FLOW_NEXT); /* a loop */
    g_assert_cmpint(exit_of(CODE("\x74\x10\x90")).flow, ==, SONDE_FLOW_NEXT);     /* je */
    g_assert_cmpint(exit_of(CODE("\x06\xc3\x90")).flow, ==, SONDE_FLOW_NEXT);     /* unknown */
}

static void test_the_end_of_a_flow(void)
{
    g_assert_true(sonde_flow_ends(CODE("\x90\xeb\x10")));
    g_assert_true(sonde_flow_ends(CODE("\x5d\xc3")));
    g_assert_false(sonde_flow_ends(CODE("\x8b\xc3"))); /* mov eax, ebx */
    g_assert_false(sonde_flow_ends(CODE("")));
}

static void test_a_slow_path_joins_the_code_before_it(void)
{
    g_assert_true(sonde_flow_is_joined(CODE("\x73\x02\x90\xc3\x90")));
    g_assert_true(sonde_flow_is_joined(CODE("\x0f\x83\x01\x00\x00\x00\xc3\x90")));
    g_assert_false(sonde_flow_is_joined(CODE("\x73\x10\x90\xc3\x90"))); /* out of the run */
    g_assert_false(sonde_flow_is_joined(CODE("\x73\x01\xc3\xc3\x90"))); /* not to the last */
}
#endif

static void test_any_bytes_are_read_within_bounds(void)
{
    for (int round = 0; round < 20000; round++) {
        int size = g_test_rand_int_range(1, 40);
        g_autofree uint8_t *code = g_malloc(size);
        for (int i = 0; i < size; i++)
            code[i] = round % 2 && g_test_rand_int_range(0, 16) ? 0x66 : g_test_rand_int();

        SondeInstruction instruction = sonde_instruction_at(code, size);
        g_assert_cmpint(instruction.size, <=, size);
        g_assert_cmpint(instruction.size == 0, ==, instruction.flow == SONDE_FLOW_UNKNOWN);
        g_assert_true(size > 2 || !sonde_flow_is_joined(code, size));
        SondeExit exit = sonde_flow_exit((SondeRun){0, size + 1, 1}, 1, code, size);
        g_assert_true(exit.flow != SONDE_FLOW_JUMP || exit.target <= 0 || exit.target > size + 1);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
#ifdef __x86_64__
    g_test_add_func("/flow/sizes", test_sizes);
    g_test_add_func("/flow/leaves", test_a_jump_or_a_return_leaves_the_run);
    g_test_add_func("/flow/stays", test_other_code_stays_in_it);
    g_test_add_func("/flow/ends", test_the_end_of_a_flow);
    g_test_add_func("/flow/joined", test_a_slow_path_joins_the_code_before_it);
#endif
    g_test_add_func("/flow/any", test_any_bytes_are_read_within_bounds);
    return g_test_run();
}
