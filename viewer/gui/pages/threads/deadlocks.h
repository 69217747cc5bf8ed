/* deadlocks.h: the alarm above a document's pages. */
#pragma once

#include "document/document.h"

/* A bar that appears with each new deadlock, and leads to it. */
GtkWidget *sonde_deadlock_alarm_new(SondeDocument *document);
