/* ui.h: small pieces that keep the pages alike. Texts are plain, never markup. */
#pragma once

#include <gtk/gtk.h>

void sonde_ui_name(void *widget, const char *accessible_name);
void sonde_ui_style(void *widget, const char *css_class);

/* Left-aligned. The class may be NULL, "dim-label", "heading" or "title". */
GtkWidget *sonde_ui_label(const char *text, const char *css_class);
GtkWidget *sonde_ui_paragraph(const char *text, const char *css_class); /* wraps */
GtkWidget *sonde_ui_icon_button(const char *icon, const char *tooltip);
/* A padded row for a page's controls. */
GtkWidget *sonde_ui_toolbar(void);
/* The content under a heading. */
GtkWidget *sonde_ui_section(const char *title, GtkWidget *content);
/* Two resizable panes, of which the first starts with that fraction of the room. */
GtkWidget *sonde_ui_split(GtkOrientation orientation, GtkWidget *first, GtkWidget *second,
                          double fraction);
GtkWidget *sonde_ui_scrolled(GtkWidget *content); /* vertically */
void sonde_ui_remove_children(void *container);

/* Says why there is nothing to see. Add a button to the box if one would help. */
GtkWidget *sonde_ui_empty_state(const char *icon, const char *title, const char *text);

/* Appends an item that calls `activate(data)`. */
GtkWidget *sonde_ui_menu_item(GtkMenu *menu, const char *title, void (*activate)(void *data),
                              void *data);
/* A context menu that is destroyed after use; show it with sonde_ui_popup(). */
GtkMenu *sonde_ui_menu(void *widget);
void sonde_ui_popup(GtkMenu *menu);

/* A modal dialog with Cancel and a default button that answers GTK_RESPONSE_ACCEPT. */
GtkWidget *sonde_ui_dialog(void *parent_widget, const char *title, const char *accept,
                           GtkGrid **form);
/* Appends a labelled field to a dialog's form, and returns the field. */
GtkWidget *sonde_ui_form_row(GtkGrid *form, const char *label, GtkWidget *field);
/* Asks for a file or folder, and returns its path or NULL. `name` is suggested when saving. */
char *sonde_ui_choose(void *parent_widget, GtkFileChooserAction action, const char *title,
                      const char *name);
void sonde_ui_error(void *parent_widget, const char *title, const char *text);
