#include "notes.h"

void sonde_note_eviction(SondeTable *table, SondeProfile *profile, const char *consequence)
{
    const char *property = sonde_profile_property(profile, "detail_since_ns");
    SondeCell since = {.number = property ? g_ascii_strtoll(property, nullptr, 10) : 0};
    if (since.number <= 0)
        return;

    g_autofree char *time = sonde_cell_format(SONDE_COLUMN_TIME, since);
    g_autofree char *earlier = g_strconcat(sonde_table_note(table), " ", nullptr);
    sonde_table_set_note(table, "%sBefore %s only totals were kept, %s.", earlier ? earlier : "",
                         time, consequence);
}

void sonde_note_empty(SondeTable *table, SondeProfile *profile, const char *mode,
                      const char *otherwise)
{
    const char *property = sonde_profile_property(profile, "modes");
    g_auto(GStrv) modes = g_strsplit(property ? property : mode, ",", 0);

    if (g_strv_contains((const char *const *)modes, mode))
        sonde_table_set_note(table, "%s", otherwise);
    else
        sonde_table_set_note(table, "This was not recorded. The mode “%s” records it.", mode);
}
