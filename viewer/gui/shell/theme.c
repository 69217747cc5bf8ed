#include "shell/theme.h"

#include <gtk/gtk.h>

#include "shell/preferences.h"

static const char prefers_dark[] = "gtk-application-prefer-dark-theme";

/* GTK 3 does not follow GNOME's dark style by itself. */
static bool desktop_is_dark(void)
{
    GSettingsSchemaSource *source = g_settings_schema_source_get_default();
    g_autoptr(GSettingsSchema) schema =
        source ? g_settings_schema_source_lookup(source, "org.gnome.desktop.interface", TRUE)
               : nullptr;

    if (!schema || !g_settings_schema_has_key(schema, "color-scheme"))
        return false;

    g_autoptr(GSettings) desktop = g_settings_new_full(schema, nullptr, nullptr);
    g_autofree char *scheme = g_settings_get_string(desktop, "color-scheme");
    return g_str_equal(scheme, "prefer-dark");
}

void sonde_theme_install(void)
{
    g_autoptr(GtkCssProvider) css = gtk_css_provider_new();
    g_autoptr(GKeyFile) settings = sonde_preferences_read();
    gboolean dark = g_key_file_has_key(settings, "Window", "dark", nullptr)
                        ? g_key_file_get_boolean(settings, "Window", "dark", nullptr)
                        : sonde_theme_is_dark() || desktop_is_dark();

    g_object_set(gtk_settings_get_default(), prefers_dark, dark, nullptr);
    gtk_css_provider_load_from_resource(css, "/sonde/style.css");
    gtk_style_context_add_provider_for_screen(gdk_screen_get_default(), GTK_STYLE_PROVIDER(css),
                                              GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
    gtk_window_set_default_icon_name("utilities-system-monitor");
}

bool sonde_theme_is_dark(void)
{
    gboolean dark;

    g_object_get(gtk_settings_get_default(), prefers_dark, &dark, nullptr);
    return dark;
}

void sonde_theme_set_dark(bool dark)
{
    g_autoptr(GKeyFile) settings = sonde_preferences_read();

    g_object_set(gtk_settings_get_default(), prefers_dark, (gboolean)dark, nullptr);
    g_key_file_set_boolean(settings, "Window", "dark", dark);
    sonde_preferences_write(settings);
}
