/* tabs.h: the tabs down the left of the window. Each stands for a child of a stack. */
#pragma once

#include "document/document.h"

GtkWidget *sonde_tabs_new(GtkStack *stack);

/* These turn to the new tab. It goes when its content is destroyed. The first cannot be closed. */
void sonde_tabs_add(GtkWidget *tabs, GtkWidget *content, const char *icon, const char *title,
                    const char *subtitle);
void sonde_tabs_add_document(GtkWidget *tabs, GtkWidget *content, SondeDocument *document);

void sonde_tabs_turn_to(GtkWidget *tabs, GtkWidget *content);
void sonde_tabs_turn_by(GtkWidget *tabs, int steps);
void sonde_tabs_close_current(GtkWidget *tabs);
const char *sonde_tabs_current_title(GtkWidget *tabs);

/* "Recording cpu", "Snapshot", to be freed. */
char *sonde_tabs_describe(SondeDocument *document);
