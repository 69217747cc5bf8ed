/* progress.h: a row that says what is being done and how far it is. */
#pragma once

#include <gtk/gtk.h>

/* It has a Cancel button unless `cancel` is nullptr. */
GtkWidget *sonde_progress_bar_new(GCancellable *cancel);
/* A negative fraction pulses. A nullptr text hides the row. */
void sonde_progress_bar_update(GtkWidget *row, const char *text, double fraction);
