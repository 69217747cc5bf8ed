#include "unit.h"

#include "plan.h"

#define ADMIN_FOLDER "/etc/systemd/system"

static const char *const folders[] = {ADMIN_FOLDER,
                                      "/run/systemd/system",
                                      "/usr/local/lib/systemd/system",
                                      "/usr/lib/systemd/system",
                                      "/lib/systemd/system",
                                      nullptr};

static bool append_file(GString *text, const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, nullptr);
    g_autofree char *contents = nullptr;

    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(path, &contents, nullptr, nullptr))
        return false;
    g_autofree char *valid = g_utf8_make_valid(contents, -1);
    g_string_append_printf(text, "%s\n", valid);
    return true;
}

static void append_drop_ins(GString *text, const char *parent, const char *unit)
{
    g_autofree char *folder = g_strdup_printf("%s/%s.d", parent, unit);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, nullptr);

    for (const char *name; entries && (name = g_dir_read_name(entries));)
        if (g_str_has_suffix(name, ".conf") && !g_str_equal(name, SONDE_DROP_IN))
            append_file(text, folder, name);
}

static GPtrArray *values_of(const GString *text, const char *key)
{
    g_autofree char *pattern = g_strdup_printf("^[ \\t]*%s[ \\t]*=[ \\t]*(.*?)\\s*$", key);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    GPtrArray *values = g_ptr_array_new_with_free_func(g_free);

    for (g_regex_match(regex, text->str, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, nullptr))
        g_ptr_array_add(values, g_match_info_fetch(match, 1));
    return values;
}

bool sonde_unit_has(const SondeUnitFiles *unit, const char *key, const char *value)
{
    g_autoptr(GPtrArray) values = values_of(unit->text, key);
    return values->len &&
           g_regex_match_simple(value, values->pdata[values->len - 1], G_REGEX_CASELESS, 0);
}

/* "shop@eu.service" is made from "shop@.service". */
static bool append_unit(SondeUnitFiles *unit, const char *const *places)
{
    const char *at = strchr(unit->name, '@');
    g_autofree char *template =
        at ? g_strdup_printf("%.*s@.service", (int)(at - unit->name), unit->name) : nullptr;
    bool found = false;

    for (const char *const *place = places; *place && !found; place++)
        found = append_file(unit->text, *place, unit->name) ||
                (template && append_file(unit->text, *place, template));
    for (size_t i = g_strv_length((char **)places); i-- > 0;) {
        if (template)
            append_drop_ins(unit->text, places[i], template);
        append_drop_ins(unit->text, places[i], unit->name);
    }

    g_autoptr(GPtrArray) files = values_of(unit->text, "EnvironmentFile");
    for (unsigned i = 0; i < files->len; i++)
        append_file(unit->text, "/", (char *)files->pdata[i] + (*(char *)files->pdata[i] == '-'));
    return found;
}

SondeUnitFiles *sonde_unit_read(const char *where, bool undo, GError **error)
{
    g_autoptr(SondeUnitFiles) unit = g_new0(SondeUnitFiles, 1);
    g_autofree char *path = g_canonicalize_filename(where, nullptr);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *parent = g_path_get_dirname(path);
    bool is_file = strchr(where, '/') && !g_strv_contains(folders, parent);

    unit->name = g_str_has_suffix(name, ".service") ? g_strdup(name)
                                                    : g_strconcat(name, ".service", nullptr);
    unit->folder = g_strdup_printf("%s/%s.d", is_file ? parent : ADMIN_FOLDER, unit->name);
    unit->text = g_string_new(nullptr);
    if ((!append_unit(unit, is_file ? (const char *[]){parent, nullptr} : folders) ||
         !strstr(unit->text->str, "[Service]")) &&
        !(undo && sonde_folder_has(unit->folder, SONDE_DROP_IN))) {
        sonde_refuse(error,
                     "“%s” is not a service. Give a name that “systemctl list-unit-files” "
                     "shows, or the path of a .service file.",
                     where);
        return nullptr;
    }
    return g_steal_pointer(&unit);
}

void sonde_unit_free(SondeUnitFiles *unit)
{
    g_free(unit->name);
    g_free(unit->folder);
    g_string_free(unit->text, TRUE);
    g_free(unit);
}
