#include "fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

#include <sonde/print.h>
#include <sonde/view.h>

void fuzz_run_views(SondeProfile *profile)
{
    static FILE *nowhere;
    g_autoptr(SondeQuery) query = sonde_query_new();

    if (!nowhere)
        nowhere = fopen("/dev/null", "we");
    for (size_t i = 0; sonde_views[i]; i++) {
        g_autoptr(GError) error = nullptr;
        g_autoptr(SondeTable) table =
            sonde_view_run(sonde_views[i], profile, query, nullptr, &error);
        g_assert_true(table || error);
        if (table)
            sonde_table_print(table, &(SondePrintOptions){i % 3, 20, 3}, nowhere, nullptr, nullptr);
    }
}

void fuzz_open(const void *data, size_t size)
{
    int fd = memfd_create("input", 0);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autoptr(GError) error = nullptr;

    g_setenv("SONDE_CACHE_LIMIT", "0", FALSE);
    g_assert_cmpint(sonde_write_all(fd, data, size), ==, 0);
    SondeProfile *profile = sonde_profile_load(path, nullptr, nullptr, &error);
    g_assert_true(profile || error);
    if (profile) {
        fuzz_run_views(profile);
        sonde_profile_unref(profile);
    }
    close(fd);
}

SondeBlock *fuzz_take_block(const uint8_t **data, size_t *size)
{
    const uint8_t *head = *data;
    if (*size < 4)
        return nullptr;

    size_t wanted = head[1] | head[2] << 8 | head[3] << 16, length = MIN(wanted, *size - 4);
    *data += 4 + length;
    *size -= 4 + length;
    return sonde_block_new(head[0], head + 4, length, false);
}
