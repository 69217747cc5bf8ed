/* workspace.c: the File menu's ways into a workspace. */
#include "actions/action.h"
#include "widgets/ui.h"
#include "workspace/explorer.h"
#include "workspace/forms.h"

static void new_session(SondeWindow *window, SondeDocument *document)
{
    g_autofree char *folder = nullptr;
    g_autofree char *session = sonde_session_wizard(window, &folder);

    if (session)
        sonde_explorer_open(window, folder, session);
}

static void open_workspace(SondeWindow *window, SondeDocument *document)
{
    g_autofree char *folder =
        sonde_ui_choose(window, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, "Open Workspace", nullptr);

    if (folder)
        sonde_explorer_open(window, folder, nullptr);
}

const SondeAction sonde_new_session_action = {
    "new-session", "New Session…", SONDE_MENU_FILE,        "<Control>n",
    nullptr,       new_session,    .starts_section = true, .welcomes = true,
};
const SondeAction sonde_open_workspace_action = {
    "open-workspace",    "Open Workspace…", SONDE_MENU_FILE,
    "<Control><Shift>o", nullptr,           open_workspace,
};
