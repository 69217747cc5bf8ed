/* forms.h: the dialogs that make and change what is in a workspace. Each saves by itself. */
#pragma once

#include <gtk/gtk.h>

#include <sonde/workspace.h>

/* Asks what the user wants to find out, and then about what. If `*folder` is nullptr it asks for
 * the workspace too, and sets it. Returns the new session's name, or nullptr. Both are to be freed.
 */
char *sonde_session_wizard(void *parent_widget, char **folder);

/* Changes a session and one of its targets; with a nullptr target, adds one. Returns the session's
 * name, to be freed, or nullptr if nothing was changed. */
char *sonde_session_edit(void *parent_widget, const char *folder, const SondeSession *session,
                         const SondeSessionTarget *target);

/* Gives one name and note to all of these runs. */
void sonde_run_edit(void *parent_widget, const char *folder, const GPtrArray *runs);
