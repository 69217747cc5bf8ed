/* lines.c: finds a fault's line. GKeyFile tells none, so it gets ever more of the text to read. */
#include "file.h"

static bool reaches(const char *text, size_t length, const SondeKeyPlace *place)
{
    g_autoptr(GKeyFile) file = g_key_file_new();

    if (!g_utf8_validate(text, (gssize)length, nullptr) ||
        !g_key_file_load_from_data(file, text, length, G_KEY_FILE_NONE, nullptr))
        return true;
    return place->group && g_key_file_has_group(file, place->group) &&
           (!place->key || g_key_file_has_key(file, place->group, place->key, nullptr));
}

unsigned sonde_workspace_line(const char *text, size_t size, const SondeKeyPlace *place)
{
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(size_t));

    for (size_t end = 1; end <= size; end++)
        if (end == size || text[end - 1] == '\n')
            g_array_append_val(ends, end);

    unsigned low = 0, high = ends->len;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (reaches(text, g_array_index(ends, size_t, middle), place))
            high = middle;
        else
            low = middle + 1;
    }
    return low < ends->len ? low + 1 : 0;
}
