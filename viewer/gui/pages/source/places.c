#include "pages/source/places.h"

#include "shell/preferences.h"

#define MAX_REMEMBERED 20

static char **given;

static bool is_in_project(void)
{
    static const char *const signs[] = {"pom.xml", "build.gradle", "build.gradle.kts", "build.sbt",
                                        "build.xml"};

    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (g_file_test(signs[i], G_FILE_TEST_EXISTS))
            return true;
    return false;
}

char **sonde_source_places(void)
{
    g_autoptr(GKeyFile) preferences = sonde_preferences_read();
    g_auto(GStrv) remembered =
        g_key_file_get_string_list(preferences, "Source", "places", nullptr, nullptr);
    g_autoptr(GStrvBuilder) places = g_strv_builder_new();
    g_autofree char *here = g_get_current_dir();

    for (char **place = given; place && *place; place++)
        g_strv_builder_add(places, *place);
    if (is_in_project())
        g_strv_builder_add(places, here);
    for (char **place = remembered; place && *place; place++)
        if (g_file_test(*place, G_FILE_TEST_EXISTS))
            g_strv_builder_add(places, *place);
    return g_strv_builder_end(places);
}

void sonde_source_places_set_given(const char *const *places)
{
    g_strfreev(given);
    given = g_strdupv((char **)places);
}

void sonde_source_places_remember(const char *place)
{
    g_autoptr(GKeyFile) preferences = sonde_preferences_read();
    g_auto(GStrv) earlier =
        g_key_file_get_string_list(preferences, "Source", "places", nullptr, nullptr);
    const char *places[MAX_REMEMBERED] = {place};
    size_t n = 1;

    for (char **each = earlier; each && *each && n < MAX_REMEMBERED; each++)
        if (!g_str_equal(*each, place))
            places[n++] = *each;
    g_key_file_set_string_list(preferences, "Source", "places", places, n);
    sonde_preferences_write(preferences);
}
