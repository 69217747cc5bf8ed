/* A profile that is copied, to shed what it no longer uses or to be saved, says what it said. */
#include <glib/gstdio.h>

#include <sonde/print.h>

#include "handmade.h"

static const char recording[] = "tests/formats/performance-1.sonde";

static char *printed(SondeProfile *profile, const SondeView *view)
{
    g_autoptr(SondeQuery) query = sonde_query_new();
    g_autoptr(SondeTable) table = sonde_view_run(view, profile, query, nullptr, nullptr);
    char *text = nullptr;
    size_t size;
    FILE *out = open_memstream(&text, &size);

    if (table)
        g_assert_true(sonde_table_print(table,
                                        &(SondePrintOptions){SONDE_PRINT_JSON, SIZE_MAX, SIZE_MAX},
                                        out, nullptr, nullptr));
    fclose(out);
    return text;
}

static void assert_same_views(SondeProfile *got, SondeProfile *expected)
{
    size_t bytes = 0;

    for (const SondeView *const *view = sonde_views; *view; view++) {
        g_autofree char *a = printed(got, *view), *b = printed(expected, *view);

        g_assert_cmpstr(a, ==, b);
        bytes += strlen(a);
    }
    g_assert_cmpuint(bytes, >, 10000);
}

static void a_copy_after_each_flush_goes_on_where_the_old_one_was(void)
{
    g_autoptr(SondeProfile) whole = sonde_profile_load(recording, nullptr, nullptr, nullptr);
    g_autoptr(SondeProfile) copied = sonde_profile_new();
    g_autofree char *file = nullptr;
    SondeBlockView block;
    size_t size;

    g_assert_true(g_file_get_contents(recording, &file, &size, nullptr));
    for (size_t at = SONDE_FILE_HEADER_BYTES;
         !sonde_block_parse((uint8_t *)file + at, size - at, &block) &&
         block.kind == SONDE_BLOCK_FLUSH;
         at += SONDE_BLOCK_HEADER_BYTES + block.size) {
        g_autoptr(SondeProfile) old = copied;

        g_assert_true(sonde_profile_feed(old, &block, nullptr));
        copied = sonde_profile_copy(old);
    }
    assert_same_views(copied, whole);
    g_assert_cmpuint(sonde_profile_sequence(copied), ==, sonde_profile_sequence(whole));
}

static void a_saved_profile_opens_the_same(void)
{
    g_autoptr(SondeProfile) profile = sonde_profile_load(recording, nullptr, nullptr, nullptr);
    g_autofree char *folder = g_dir_make_tmp(nullptr, nullptr);
    g_autofree char *path = g_build_filename(folder, "again.sonde", nullptr);
    g_autoptr(GError) error = nullptr;

    sonde_profile_set_property(profile, "snapshot_kind", "performance");
    sonde_profile_bound(profile, 1024, SIZE_MAX);
    g_assert_nonnull(sonde_profile_property(profile, "detail_since_ns"));
    g_assert_true(sonde_profile_save(profile, path, nullptr, nullptr));
    g_assert_false(sonde_profile_save(profile, path, nullptr, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_EXISTS);

    g_autoptr(SondeProfile) again = sonde_profile_load(path, nullptr, nullptr, nullptr);
    assert_same_views(again, profile);
    g_remove(path);
    g_rmdir(folder);
}

/* One stack comes every second and is heavy. All others are new, and so is their thread. */
static void add_second(SondeProfile *profile, int second)
{
    SondeDictionary *dictionary = sonde_profile_edit_dictionary(profile);
    int64_t time_ns = second * SONDE_SECOND;
    uint32_t frames[8];

    handmade_sample(profile, SONDE_MEASURE_CPU, "main", "a.A.main;a.A.steady",
                    (SondeSample){time_ns, 1000, 1});
    for (int i = 0; i < 4000; i++) {
        SondeThread thread = {1000000 + second * 100 + i % 100, "worker"};

        for (size_t j = 0; j < G_N_ELEMENTS(frames); j++)
            frames[j] = sonde_dictionary_frame(dictionary, 1, g_test_rand_int_range(1, 200),
                                               SONDE_FRAME_JAVA);
        sonde_profile_add_samples(
            profile, SONDE_MEASURE_CPU,
            &(SondeSample){time_ns, 1, 1, sonde_dictionary_thread(dictionary, &thread),
                           sonde_dictionary_stack(dictionary, frames, G_N_ELEMENTS(frames))},
            1);
    }
    sonde_profile_cover(profile, (SondeRange){time_ns, time_ns + SONDE_SECOND});
}

static void endless_new_stacks_take_bounded_room_and_lose_no_time(void)
{
    const int seconds = 200;
    g_autoptr(SondeProfile) profile = sonde_profile_new();
    size_t most_nodes = 0, most_samples = 0, n;
    int64_t whole = 0;

    for (int second = 0; second < seconds; second++) {
        add_second(profile, second);
        if (second % 10 == 0)
            sonde_profile_bound(profile, 1 << 20, 1 << 20);
        sonde_profile_compact(&profile);
        sonde_profile_samples(profile, SONDE_MEASURE_CPU, &n);
        most_samples = MAX(most_samples, n);
        most_nodes = MAX(most_nodes, sonde_profile_dictionary(profile)->stacks.n);
    }
    g_assert_cmpuint(most_nodes, <, 3 * SONDE_MAX_TOTAL_STACKS);
    g_assert_cmpuint(most_samples, <, 2 * SONDE_MAX_TOTALS);
    g_assert_nonnull(sonde_profile_property(profile, "warning_totals"));

    const SondeSample *samples = sonde_profile_samples(profile, SONDE_MEASURE_CPU, &n);
    for (size_t i = 0; i < n; i++)
        whole += samples[i].weight;
    g_assert_cmpint(whole, ==, seconds * 5000);
    assert_view(profile, "tree", "thread=main", "method time_ns",
                "a.A.main 200000 [a.A.steady 200000]");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/compaction/copy", a_copy_after_each_flush_goes_on_where_the_old_one_was);
    g_test_add_func("/compaction/save", a_saved_profile_opens_the_same);
    g_test_add_func("/compaction/endless", endless_new_stacks_take_bounded_room_and_lose_no_time);
    return g_test_run();
}
