/* The rewriter, on a workload's class and on damaged copies of it. */
#include <glib.h>

#include "agent/trace/instrument.h"
#include "agent/trace/sites.h"

#define DAMAGED_COPIES 3000

static GBytes *sample;

/* Returns the number of methods that have changed, or -1 for a class that is refused. */
static int rewrite(const uint8_t *data, size_t size, SondeProbeKind kind, SondeBytes *out)
{
    SondeClassFile file;
    int n = sonde_class_file_open(&file, data, size) ? -1 : 0;

    for (unsigned i = 0; n >= 0 && i < file.n_methods; i++)
        n += file.methods[i].code.at && sonde_instrument(&file, &file.methods[i], kind);
    if (n >= 0 && sonde_class_file_write(&file, out))
        n = -1;
    sonde_class_file_close(&file);
    return n;
}

static void untouched_class_is_copied_exactly(void)
{
    size_t size;
    const uint8_t *data = g_bytes_get_data(sample, &size);
    SondeClassFile file;
    SondeBytes out = {};

    g_assert_cmpint(sonde_class_file_open(&file, data, size), ==, SONDE_REWRITE_OK);
    g_assert_cmpint(sonde_class_file_write(&file, &out), ==, SONDE_REWRITE_OK);
    g_assert_cmpmem(out.items, out.n, data, size);
    sonde_class_file_close(&file);
    free(out.items);
}

static void rewritten_class_can_be_rewritten_again(void)
{
    size_t size;
    const uint8_t *data = g_bytes_get_data(sample, &size);

    for (SondeProbeKind kind = 0; kind < SONDE_N_PROBE_KINDS; kind++) {
        SondeBytes once = {}, twice = {};
        int n = rewrite(data, size, kind, &once);
        g_assert_cmpint(n, >, 10);
        g_assert_cmpint(rewrite(once.items, once.n, SONDE_PROBES_COUNTING, &twice), ==, n);
        free(once.items);
        free(twice.items);
    }
}

static void every_truncation_is_refused(void)
{
    size_t size;
    const uint8_t *data = g_bytes_get_data(sample, &size);

    for (size_t length = 1; length < size; length++) {
        g_autofree uint8_t *cut = g_memdup2(data, length);
        SondeBytes out = {};
        g_assert_cmpint(rewrite(cut, length, SONDE_PROBES_COUNTING, &out), ==, -1);
        free(out.items);
    }
}

static void damaged_class_is_refused_or_stays_readable(void)
{
    size_t size;
    const uint8_t *data = g_bytes_get_data(sample, &size);

    for (int i = 0; i < DAMAGED_COPIES; i++) {
        g_autofree uint8_t *damaged = g_memdup2(data, size);
        SondeBytes out = {};
        SondeClassFile file;

        /* The methods are in the second half. */
        for (int n = g_test_rand_int_range(1, 5); n > 0; n--)
            damaged[g_test_rand_int_range(i % 4 ? (int)size / 2 : 0, (int)size)] =
                g_test_rand_int();
        if (rewrite(damaged, size, i % SONDE_N_PROBE_KINDS, &out) >= 0) {
            g_assert_cmpint(sonde_class_file_open(&file, out.items, out.n), ==, SONDE_REWRITE_OK);
            sonde_class_file_close(&file);
        }
        free(out.items);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_autofree char *path =
        g_test_build_filename(G_TEST_BUILT, "classes", "Awkward.class", nullptr);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, nullptr);
    g_assert_nonnull(file);
    sample = g_mapped_file_get_bytes(file);
    g_assert_cmpint(sonde_sites_open(), ==, 0);

    g_test_add_func("/rewriter/copy", untouched_class_is_copied_exactly);
    g_test_add_func("/rewriter/again", rewritten_class_can_be_rewritten_again);
    g_test_add_func("/rewriter/truncated", every_truncation_is_refused);
    g_test_add_func("/rewriter/damaged", damaged_class_is_refused_or_stays_readable);
    return g_test_run();
}
