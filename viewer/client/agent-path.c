#include <sonde/client.h>

/* Found from the program's own place, so that an installed tree can be moved. */
char *sonde_installed_path(const char *name, GError **error)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);
    if (!program)
        return nullptr;

    g_autofree char *root = g_canonicalize_filename("../..", program);
    g_autofree char *path = g_build_filename(root, name, nullptr);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                    "“%s” is missing. Install Sonde again, or build it with all of "
                    "scripts/packages-build.txt.",
                    path);
        return nullptr;
    }
    return g_steal_pointer(&path);
}

char *sonde_agent_path(GError **error)
{
    return sonde_installed_path("lib/sonde/libsonde.so", error);
}

/* HotSpot splits the variable at white space outside quotes, and knows no escapes. */
char *sonde_tool_option_quote(const char *flag)
{
    g_autoptr(GString) inside = g_string_new(flag);

    g_string_replace(inside, "'", "'\"'\"'", 0);
    return g_strconcat("'", inside->str, "'", nullptr);
}
