/* private.h: what the explorer's own files share. */
#pragma once

#include <sonde/workspace.h>

#include "widgets/table-view.h"

typedef struct {
    GtkWidget *widget;
    char *folder;
    SondeWorkspace *workspace; /* nullptr while its file cannot be read */
    char *session;             /* the name of the one that is shown, or nullptr */
    GFileMonitor *monitor;
    int holds; /* open dialogs and menus, which point into `workspace` */

    GtkWidget *sessions, *title, *console, *open, *compare, *edit, *remove;
    SondeTableView *runs;
    char *launched, *latest_run; /* the running session, and its last run before that */
} SondeExplorer;

/* explorer.c */
void sonde_explorer_reload(SondeExplorer *explorer);
const SondeSession *sonde_explorer_session(const SondeExplorer *explorer); /* or nullptr */
void sonde_explorer_choose(SondeExplorer *explorer, const char *session);
void sonde_explorer_launch(SondeExplorer *explorer, const SondeSession *session,
                           const SondeSessionTarget *target, int repeat);
/* Between these two the workspace is not reloaded. The second shows the error, if there is one. */
void sonde_explorer_hold(SondeExplorer *explorer);
void sonde_explorer_release(SondeExplorer *explorer, const GError *error);

/* sessions.c */
GtkWidget *sonde_explorer_create_sessions(SondeExplorer *explorer);
void sonde_explorer_show_sessions(SondeExplorer *explorer);

/* runs.c */
GtkWidget *sonde_explorer_create_runs(SondeExplorer *explorer);
void sonde_explorer_show_runs(SondeExplorer *explorer);
void sonde_explorer_open_run(SondeExplorer *explorer, const SondeRun *run);
