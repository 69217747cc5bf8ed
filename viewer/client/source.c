#include <sonde/client.h>

#include <string.h>

/* A missing file should be reported as one, and not as a JVM that could not be found. */
static bool looks_like_path(const char *source)
{
    static const char *const endings[] = {".sonde", ".hprof", ".jfr", ".gz", ".collapsed"};

    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (g_str_has_suffix(source, endings[i]))
            return true;
    return strchr(source, '/') && !strstr(source, "://");
}

bool sonde_source_is_file(const char *source)
{
    return looks_like_path(source) ||
           (g_file_test(source, G_FILE_TEST_EXISTS) && !g_file_test(source, G_FILE_TEST_IS_DIR));
}
