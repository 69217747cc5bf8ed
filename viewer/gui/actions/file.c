/* file.c: opening and closing. */
#include "actions/action.h"
#include "widgets/ui.h"

static void open_file(SondeWindow *window, SondeDocument *document)
{
    g_autofree char *path = sonde_ui_choose(window, GTK_FILE_CHOOSER_ACTION_OPEN, "Open", nullptr);

    if (path)
        sonde_window_open_file(window, path);
}

static void close_tab(SondeWindow *window, SondeDocument *document)
{
    sonde_window_close_tab(window);
}

static void quit(SondeWindow *window, SondeDocument *document)
{
    gtk_window_close(GTK_WINDOW(window));
}

const SondeAction sonde_open_action = {
    "open", "Open…", SONDE_MENU_FILE, "<Control>o", nullptr, open_file, .welcomes = true,
};
const SondeAction sonde_close_action = {
    "close", "Close Tab", SONDE_MENU_FILE, "<Control>w", nullptr, close_tab, .starts_section = true,
};
const SondeAction sonde_quit_action = {"quit",       "Quit",  SONDE_MENU_FILE,
                                       "<Control>q", nullptr, quit};
