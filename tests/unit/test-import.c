#include <stdlib.h>

#include <sonde/export.h>

#include "handmade.h"
#include "scratch.h"

#define JFR_SAMPLE "../shared/samples/flush_incremental_metadata.jfr"

static SondeProfile *load(const char *data, gssize size, GError **error)
{
    g_autofree char *path = scratch_file("input", data, size);
    return sonde_profile_load(path, nullptr, nullptr, error);
}

static char *export(SondeProfile *profile, const char *format)
{
    g_autoptr(SondeQuery) query = sonde_query_new();
    char *text = nullptr;
    size_t size;
    FILE *out = open_memstream(&text, &size);

    sonde_export(sonde_exporter_find(format, nullptr), profile, query, out, nullptr, nullptr);
    fclose(out);
    return text;
}

static void collapsed_stacks_read_alike_however_saved(void)
{
    static const char *const forms[] = {
        "a.A.main;a.A.work 3\na.A.main;operator new 2\n",
        "\xef\xbb\xbf"
        "a.A.main;a.A.work 3\r\na.A.main;operator new 2",
        "# made by hand\r\r a/A.main_[j]; a/A.work_[i]\t3 \ra/A.main;operator new "
        "1\ra/A.main;operator new 1",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(SondeProfile) profile = load(forms[i], -1, nullptr);
        g_autofree char *again = export(profile, "collapsed");
        assert_view(profile, "tree", "", "method time_ns samples",
                    "a.A.main ? 5 [a.A.work ? 3, operator new ? 2]");
        g_assert_cmpstr(again, ==, forms[0]);
    }
}

static void collapsed_stacks_keep_threads_and_report_bad_lines(void)
{
    g_autoptr(SondeProfile) profile =
        load("[io 1 tid=7];read 4\nb;c 1.5\n[main tid=5];a.A.main 1\nd 0\n", -1, nullptr);
    size_t n;
    const char *const *notes = sonde_profile_notes(profile, &n);

    assert_view(profile, "tree", "by-thread", "method samples",
                "io 1 4 [read 4], main 1 [a.A.main 1]");
    g_assert_cmpuint(n, ==, 1);
    g_assert_nonnull(strstr(notes[0], "line 2"));
}

static void prose_is_not_a_profile(void)
{
    g_autoptr(GError) error = nullptr;

    g_assert_null(load("Notes of run 1\nIt was slow.\nTry again.\n", -1, &error));
    g_assert_error(error, G_IO_ERROR, SONDE_ERROR_FOREIGN_FILE);
}

static void damaged_jfr_opens_in_part_or_says_why(void)
{
    g_autofree char *whole = nullptr;
    size_t size;
    int opened = 0;

    if (!g_file_get_contents(JFR_SAMPLE, &whole, &size, nullptr)) {
        g_test_skip("The public samples are absent.");
        return;
    }
    for (int round = 0; round < (g_test_slow() ? 3000 : 40); round++) {
        g_autofree char *copy = g_memdup2(whole, size);
        g_autoptr(GError) error = nullptr;
        for (int n = g_test_rand_int_range(1, 30); n > 0; n--)
            copy[g_test_rand_int_range(4, round % 8 ? (int)size : 2000)] = (char)g_test_rand_int();

        g_autoptr(SondeProfile) profile =
            load(copy, round % 2 ? (int)size : g_test_rand_int_range(4, size), &error);
        g_assert_true(!profile != !error);
        if (profile)
            free(export(profile, "html"));
        opened += profile != nullptr;
    }
    g_assert_cmpint(opened, >, 5);
}

int main(int argc, char **argv)
{
    scratch_test_init(&argc, &argv);
    g_test_add_func("/collapsed/however-saved", collapsed_stacks_read_alike_however_saved);
    g_test_add_func("/collapsed/threads-and-bad-lines",
                    collapsed_stacks_keep_threads_and_report_bad_lines);
    g_test_add_func("/collapsed/prose", prose_is_not_a_profile);
    g_test_add_func("/jfr/damaged", damaged_jfr_opens_in_part_or_says_why);
    return g_test_run();
}
