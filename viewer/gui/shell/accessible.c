#include "shell/accessible.h"

#include "widgets/ui.h"

static char *name_for(GtkWidget *widget)
{
    bool is_across =
        GTK_IS_ORIENTABLE(widget) &&
        gtk_orientable_get_orientation(GTK_ORIENTABLE(widget)) == GTK_ORIENTATION_HORIZONTAL;

    if (GTK_IS_SCROLLBAR(widget))
        return g_strdup(is_across ? "Left and right" : "Up and down");
    if (GTK_IS_PANED(widget))
        return g_strdup(is_across ? "Side by side" : "One above the other");
    if (GTK_IS_BUTTON(widget) &&
        gtk_style_context_has_class(gtk_widget_get_style_context(widget), "close"))
        return g_strdup("Close");
    if (GTK_IS_TOGGLE_BUTTON(widget) && GTK_IS_SHORTCUTS_WINDOW(gtk_widget_get_toplevel(widget)))
        return g_strdup("Search");
    return GTK_IS_BUTTON(widget) ? gtk_widget_get_tooltip_text(widget) : nullptr;
}

static gboolean on_map(GSignalInvocationHint *hint, guint n, const GValue *parameters, void *unused)
{
    GtkWidget *widget = g_value_get_object(parameters);
    g_autofree char *name = name_for(widget);
    const char *own = name ? atk_object_get_name(gtk_widget_get_accessible(widget)) : nullptr;

    if (name && (!own || !*own))
        sonde_ui_name(widget, name);
    return TRUE;
}

void sonde_accessible_install(void)
{
    g_type_class_unref(g_type_class_ref(GTK_TYPE_WIDGET));
    g_signal_add_emission_hook(g_signal_lookup("map", GTK_TYPE_WIDGET), 0, on_map, nullptr,
                               nullptr);
}
