/* Unwind tables and symbols, on this program and on damaged copies of its parts. */
#include <execinfo.h>
#include <glib.h>
#include <glib/gstdio.h>
#include <string.h>

#include "native/eh-frame.h"
#include "native/symbols.h"
#include "vm/peek.h"
#include "vm/walk.h"

enum {
    MAX_FRAMES = 64
};

static const SondeLibrary *program(void)
{
    g_assert_true(sonde_peek_init());
    sonde_libraries_refresh();
    const SondeLibrary *library = sonde_library_at((uintptr_t)program);
    g_assert_nonnull(library);
    return library;
}

__attribute__((noinline)) static int compare_walks(const void *a, const void *b)
{
    extern void *__libc_stack_end;
    void *expected[MAX_FRAMES];
    uint64_t words[MAX_FRAMES];
    ucontext_t context;

    int n = backtrace(expected, MAX_FRAMES);
    getcontext(&context);
    SondeCursor at = sonde_arch_cursor(&context);
    SondeWalk walk = {{at.sp, (uintptr_t)__libc_stack_end}, words, words + MAX_FRAMES};
    g_assert_cmpint(sonde_walk_native(&walk, &(SondeSpot){at, walk.stack}), ==, SONDE_WALK_ROOT);

    /* From the root on, as a sanitizer adds frames to the top of the other. */
    g_assert_cmpint(walk.next - words, >, 5);
    while (--walk.next > words) {
        uintptr_t bias = sonde_library_numbered(sonde_raw_serial(*walk.next))->bias;
        g_assert_cmphex(bias + (*walk.next & SONDE_BITS(SONDE_RAW_OFFSET_BITS)) + 1, ==,
                        (uintptr_t)expected[--n]);
    }
    return 0;
}

static void a_walk_agrees_with_the_compilers_own(void)
{
    int values[2] = {};
    program();
    qsort(values, SONDE_COUNT(values), sizeof *values, compare_walks);
}

/* The copy is read directly, so a sanitizer sees any read outside it. */
static void damaged_tables_are_read_within_bounds(void)
{
    const SondeLibrary *original = program();
    size_t size = original->unwind_segment.end - original->unwind_index;
    g_autofree uint8_t *copy = g_malloc(size);
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    uintptr_t shift = (uintptr_t)copy - original->unwind_index;
    SondeLibrary library = {.is_permanent = true,
                            .unwind_segment = {(uintptr_t)copy, (uintptr_t)copy + size},
                            .unwind_index = (uintptr_t)copy};
    int n_rules = 0;

    for (size_t round = 0; round < 100; round++) {
        g_assert_true(sonde_peek(copy, original->unwind_index, size));
        for (size_t i = 0; i < size * round / 1000; i++)
            copy[g_rand_int(dice) % size] = g_rand_int(dice);
        for (int i = 0; i < 500; i++) {
            uintptr_t pc = original->code.begin +
                           g_rand_int(dice) % (original->code.end - original->code.begin);
            SondeRule rule = sonde_eh_frame_rule(&library, pc + shift);
            n_rules += rule.kind != SONDE_RULE_NONE;
            g_assert_cmphex(sonde_eh_frame_function(&library, pc + shift), <=, pc + shift);
            if (round == 0)
                g_assert_cmphex(rule.bits, ==, sonde_eh_frame_rule(original, pc).bits);
        }
    }
    g_assert_cmpint(n_rules, >, 500);
}

/* Symbols are sorted only after many searches. */
static void symbols_are_found_before_and_after_sorting(void)
{
    const SondeLibrary *library = program();
    SondeSymbols *symbols = sonde_symbols_load(library);
    char name[64];

    for (int i = 0; i < 300; i++) {
        g_assert_true(sonde_symbols_find(symbols, (uintptr_t)compare_walks - library->bias + i % 8,
                                         name, sizeof name));
        g_assert_cmpstr(name, ==, "compare_walks");
        g_assert_false(sonde_symbols_find(symbols, 1, name, sizeof name));
    }
    sonde_symbols_free(symbols);
}

static void a_damaged_file_gives_a_name_or_none(void)
{
    SondeLibrary library = *program();
    g_autofree char *path = nullptr, *bytes = nullptr;
    g_autoptr(GRand) dice = g_rand_new_with_seed(2);
    size_t size;
    char name[16];

    g_close(g_file_open_tmp(nullptr, &path, nullptr), nullptr);
    g_assert_true(g_file_get_contents(library.path, &bytes, &size, nullptr));
    library.path = path;
    for (int round = 0; round < 60; round++) {
        /* The section headers come last. */
        for (int i = 0; i < 10; i++)
            bytes[size - 1 - g_rand_int(dice) % 2500] = (char)g_rand_int(dice);
        g_assert_true(g_file_set_contents_full(path, bytes, size - (round % 10 == 9) * 100,
                                               G_FILE_SET_CONTENTS_NONE, 0600, nullptr));
        SondeSymbols *symbols = sonde_symbols_load(&library);
        bool is_found =
            sonde_symbols_find(symbols, (uintptr_t)compare_walks - library.bias, name, sizeof name);
        g_assert_cmpint(is_found, ==, strnlen(name, sizeof name) % sizeof name > 0);
        sonde_symbols_free(symbols);
    }
    g_unlink(path);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/unwinding/agrees", a_walk_agrees_with_the_compilers_own);
    g_test_add_func("/unwinding/damaged-tables", damaged_tables_are_read_within_bounds);
    g_test_add_func("/symbols/found", symbols_are_found_before_and_after_sorting);
    g_test_add_func("/symbols/damaged-file", a_damaged_file_gives_a_name_or_none);
    return g_test_run();
}
