#include "scratch.h"

char *scratch_path(const char *name)
{
    g_assert_true(g_str_has_prefix(g_get_home_dir(), g_get_tmp_dir()));
    g_assert_cmpint(g_mkdir_with_parents(g_get_home_dir(), 0700), ==, 0);
    return g_build_filename(g_get_home_dir(), name, NULL);
}

char *scratch_file(const char *name, const void *data, gssize size)
{
    char *path = scratch_path(name);
    g_assert_true(g_file_set_contents_full(path, data, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}
