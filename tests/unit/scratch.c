#include "scratch.h"

#include <ftw.h>
#include <stdio.h>

static char *folder;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

/* G_TEST_OPTION_ISOLATE_DIRS does the like, but leaks in GLib 2.74, which fails the sanitizer. */
void scratch_test_init(int *argc, char ***argv)
{
    folder = g_dir_make_tmp("sonde-test-XXXXXX", nullptr);
    g_assert_nonnull(folder);
    atexit(remove_folder);
    g_setenv("XDG_CACHE_HOME", folder, TRUE);
    g_test_init(argc, argv, nullptr);
}

char *scratch_path(const char *name)
{
    char *path = g_build_filename(folder, name, nullptr);

    remove(path);
    return path;
}

char *scratch_file(const char *name, const void *data, gssize size)
{
    char *path = scratch_path(name);
    g_assert_true(
        g_file_set_contents_full(path, data, size, G_FILE_SET_CONTENTS_NONE, 0600, nullptr));
    return path;
}
