/* warnings.c: all that a user must be told about a profile. */
#include <sonde/profile.h>

GArray *sonde_profile_warnings(SondeProfile *profile)
{
    GArray *warnings = g_array_new(FALSE, FALSE, sizeof(SondeProperty));
    g_autoptr(GHashTable) texts = g_hash_table_new(g_str_hash, g_str_equal);
    size_t n;

    sonde_profile_lock(profile);
    const char *const *notes = sonde_profile_notes(profile, &n);
    for (size_t i = 0; i < n; i++)
        g_array_append_vals(warnings, &(SondeProperty){notes[i], notes[i]}, 1);

    const SondeProperty *properties = sonde_profile_properties(profile, &n);
    for (size_t i = 0; i < n; i++)
        if (g_str_has_prefix(properties[i].key, "warning_") &&
            g_hash_table_add(texts, (char *)properties[i].value))
            g_array_append_val(warnings, properties[i]);
    sonde_profile_unlock(profile);
    return warnings;
}
