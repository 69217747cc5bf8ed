/* main.c: sonde-viewer's command line. */
#include <locale.h>
#include <signal.h>

#include "pages/source/places.h"
#include <sonde/workspace.h>

#include "shell/accessible.h"
#include "shell/stalls.h"
#include "shell/theme.h"
#include "shell/window.h"

enum {
    EXIT_USAGE = 2
};

typedef struct {
    char **sources, **places;
    char *token_file, *via, *page;
    gboolean version;
} Arguments;

static bool parse(Arguments *arguments, int argc, char **argv)
{
    const GOptionEntry entries[] = {
        {"page", 0, 0, G_OPTION_ARG_STRING, &arguments->page,
         "Open on this page, such as gc or cpu/methods", "PAGE"},
        {"source", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->places,
         "A folder or jar with source files; repeatable", "PATH"},
        {"token-file", 0, 0, G_OPTION_ARG_FILENAME, &arguments->token_file,
         "The secret for a HOST:PORT", "FILE"},
        {"via", 0, 0, G_OPTION_ARG_STRING, &arguments->via, "Reach the JVMs through this command",
         "COMMAND"},
        {"version", 0, 0, G_OPTION_ARG_NONE, &arguments->version, "Print the version"},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->sources, nullptr,
         "[SOURCE…]"},
        {nullptr},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(nullptr);
    g_autoptr(GError) error = nullptr;

    g_option_context_add_main_entries(context, entries, nullptr);
    g_option_context_set_summary(
        context, "Opens Sonde's window. A SOURCE is a file, a workspace, a pid, a part of a "
                 "name,\nHOST:PORT or ssh://HOST/PID-OR-NAME.");
    g_option_context_set_description(context, "Examples:\n"
                                              "  sonde-viewer Bootstrap\n"
                                              "  sonde-viewer --page cpu/methods slow.sonde\n");
    if (!g_option_context_parse(context, &argc, &argv, &error))
        g_printerr("sonde-viewer: %s. Try `sonde-viewer --help`.\n", error->message);
    return !error;
}

static SondeDocument *open_source(SondeWindow *window, const Arguments *arguments,
                                  const char *source)
{
    SondeTarget target = {source, true, .token_file = arguments->token_file, .via = arguments->via};

    return sonde_is_workspace(source) || sonde_source_is_file(source)
               ? sonde_window_open_file(window, source)
               : sonde_window_open_target(window, &target);
}

static void on_activate(GtkApplication *application, const Arguments *arguments)
{
    sonde_theme_install();
    sonde_accessible_install();
    sonde_stalls_watch();
    sonde_source_places_set_given((const char *const *)arguments->places);

    SondeWindow *window = sonde_window_new(application);
    for (char **source = arguments->sources; source && *source; source++) {
        SondeDocument *document = open_source(window, arguments, *source);

        if (document && arguments->page)
            sonde_document_show(document, arguments->page);
    }
    gtk_window_present(GTK_WINDOW(window));
}

int main(int argc, char **argv)
{
    static Arguments arguments;

    setlocale(LC_ALL, "");
    signal(SIGPIPE, SIG_IGN);
    if (!parse(&arguments, argc, argv))
        return EXIT_USAGE;
    if (arguments.version) {
        g_print("sonde-viewer %s\n", SONDE_VERSION);
        return EXIT_SUCCESS;
    }

    /* Figures are written as the command line writes them. */
    gtk_disable_setlocale();
    setlocale(LC_NUMERIC, "C");
    if (!gtk_init_check(nullptr, nullptr)) {
        g_printerr("sonde-viewer: There is no display to open a window on.\n"
                   "The command line shows the same data: try `sonde ps` and `sonde report SOURCE "
                   "methods`.\n"
                   "To see this machine's JVMs from your desktop, run `sonde-viewer "
                   "ssh://HOST/PID` there.\n");
        return EXIT_FAILURE;
    }

    g_set_application_name("Sonde");
    g_autoptr(GtkApplication) application = gtk_application_new(nullptr, G_APPLICATION_NON_UNIQUE);
    g_signal_connect(application, "activate", G_CALLBACK(on_activate), &arguments);
    return g_application_run(G_APPLICATION(application), 0, nullptr);
}
