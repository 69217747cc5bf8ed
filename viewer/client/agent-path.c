#include <sonde/client.h>

/* Found from the program's own place, so that an installed tree can be moved. */
char *sonde_agent_path(GError **error)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);
    if (!program)
        return NULL;

    g_autofree char *folder = g_path_get_dirname(program);
    g_autofree char *path = g_canonicalize_filename("../lib/sonde/libsonde.so", folder);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                    "The agent is missing from “%s”. Install Sonde again.", path);
        return NULL;
    }
    return g_steal_pointer(&path);
}
