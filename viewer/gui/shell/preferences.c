#include "shell/preferences.h"

static char *file_path(void)
{
    return g_build_filename(g_get_user_config_dir(), "sonde", "viewer.ini", nullptr);
}

GKeyFile *sonde_preferences_read(void)
{
    g_autofree char *path = file_path();
    GKeyFile *preferences = g_key_file_new();

    g_key_file_load_from_file(preferences, path, G_KEY_FILE_KEEP_COMMENTS, nullptr);
    return preferences;
}

void sonde_preferences_write(GKeyFile *preferences)
{
    g_autofree char *path = file_path();
    g_autofree char *folder = g_path_get_dirname(path);

    g_mkdir_with_parents(folder, 0700);
    g_key_file_save_to_file(preferences, path, nullptr);
}
