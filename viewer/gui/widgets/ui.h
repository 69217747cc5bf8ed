/* ui.h: small pieces that keep the pages alike. Texts are plain, never markup. */
#pragma once

#include <gtk/gtk.h>

void sonde_ui_name(void *widget, const char *accessible_name);
void sonde_ui_style(void *widget, const char *css_class);
void sonde_ui_set_style(void *widget, const char *css_class, bool on);

/* Frees `data` when the object is finalized, which is after its last signal. */
void sonde_ui_keep(void *object, void *data, GDestroyNotify free);
/* Calls `tick(widget)`, which returns G_SOURCE_CONTINUE, until the widget is destroyed. */
void sonde_ui_every(void *widget, unsigned period_ms, GSourceFunc tick);
/* Hides a finished widget, even from gtk_widget_show_all(), until it is set visible. */
void sonde_ui_start_hidden(GtkWidget *widget);

/* Call when what a widget shows has changed, since the pointer may be resting on it. */
void sonde_ui_refresh_tooltip(void *widget);

/* Left-aligned. The class may be nullptr, "dim-label", "heading" or "title". */
GtkWidget *sonde_ui_label(const char *text, const char *css_class);
GtkWidget *sonde_ui_paragraph(const char *text, const char *css_class); /* wraps */
GtkWidget *sonde_ui_icon_button(const char *icon, const char *tooltip);
/* A padded row for a page's controls. */
GtkWidget *sonde_ui_toolbar(void);
/* The content under a heading. */
GtkWidget *sonde_ui_section(const char *title, GtkWidget *content);
/* The content under a toolbar and a line. */
GtkWidget *sonde_ui_under(GtkWidget *toolbar, GtkWidget *content);
/* The notebook, with a box for `*controls` at the right end of its tabs. */
GtkWidget *sonde_ui_tabs_with_controls(GtkNotebook *notebook, GtkWidget **controls);
/* Two resizable panes, of which the first starts with that fraction of the room. */
GtkWidget *sonde_ui_split(GtkOrientation orientation, GtkWidget *first, GtkWidget *second,
                          double fraction);
GtkWidget *sonde_ui_scrolled(GtkWidget *content); /* vertically */
void sonde_ui_remove_children(void *container);

/* A framed list, and a row for it. `subtitle` may be nullptr. With `activate`, a click on the row
 * calls `activate(row)`. Add controls to the row's child, which is a box. */
GtkWidget *sonde_ui_card(void);
GtkWidget *sonde_ui_card_row(GtkWidget *card, const char *icon, const char *title,
                             const char *subtitle, void (*activate)(GtkWidget *row));
void sonde_ui_set_card_row(GtkWidget *row, const char *title, const char *subtitle);
/* Fills a page with a centred, scrolling column that is at most so wide, and returns the column. */
GtkWidget *sonde_ui_column(GtkWidget *page, int width);

/* Says why there is nothing to see. The icon and the title may be nullptr. */
GtkWidget *sonde_ui_empty_state(const char *icon, const char *title, const char *text);
GtkWidget *sonde_ui_empty_button(GtkWidget *empty_state, const char *title,
                                 void (*clicked)(void *data), void *data);
void sonde_ui_set_empty_text(GtkWidget *empty_state, const char *text);

/* Appends an item that calls `activate(data)`. */
GtkWidget *sonde_ui_menu_item(GtkMenu *menu, const char *title, void (*activate)(void *data),
                              void *data);
/* A context menu that is destroyed after use; show it with sonde_ui_popup(). */
GtkMenu *sonde_ui_menu(void *widget);
void sonde_ui_popup(GtkMenu *menu);
void sonde_ui_copy(void *widget, const char *text);       /* to the clipboard */
double sonde_ui_wheel_steps(const GdkEventScroll *event); /* down is positive */

/* A modal dialog with Cancel and a default button that answers GTK_RESPONSE_ACCEPT.
 * `accept` is nullptr for none. */
GtkWidget *sonde_ui_dialog(void *parent_widget, const char *title, const char *accept,
                           GtkGrid **form);
/* Appends a labelled field to a dialog's form, and returns the field. */
GtkWidget *sonde_ui_form_row(GtkGrid *form, const char *text, GtkWidget *field);
/* Where the user last opened or saved something; at first, the current folder. */
const char *sonde_ui_folder(void);
void sonde_ui_set_folder(const char *folder);
GtkWidget *sonde_ui_folder_entry(const char *folder); /* a GtkEntry with a button to browse */
/* Asks for a file or folder, and returns its path or nullptr. `name` is suggested when saving. */
char *sonde_ui_choose(void *parent_widget, GtkFileChooserAction action, const char *title,
                      const char *name);
void sonde_ui_error(void *parent_widget, const char *title, const char *text);
/* Asks before something is lost. `verb` is on the button that goes ahead. */
bool sonde_ui_confirm(void *parent_widget, const char *question, const char *text,
                      const char *verb);
