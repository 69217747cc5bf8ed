/* trend.h: a bar chart of one figure across a session's runs. */
#pragma once

#include "widgets/table-view.h"

/* It follows the table and the selection of `runs`, which shows a sonde_session_table(). */
GtkWidget *sonde_trend_new(SondeTableView *runs);
