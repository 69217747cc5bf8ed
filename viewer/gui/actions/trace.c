/* trace.c: the commands that instrument a live JVM, and those that turn to a method's detail. */
#include <sonde/stacks.h>

#include "actions/action.h"
#include "widgets/ui.h"

/* The patterns that a mode runs with. `kind` is "include" or "exclude". */
static char **patterns_of(SondeDocument *document, const char *mode, const char *kind)
{
    g_autofree char *key = g_strdup_printf("%s_%s", mode, kind);
    const char *list = sonde_document_property(document, key);

    return g_strsplit(list ? list : "", ", ", -1);
}

static void add_patterns(GStrvBuilder *arguments, const char *kind, char **patterns)
{
    for (; *patterns; patterns++) {
        g_autofree char *argument = g_strdup_printf("%s=%s", kind, g_strstrip(*patterns));
        if (**patterns)
            g_strv_builder_add(arguments, argument);
    }
}

static void start(SondeDocument *document, const char *mode, GStrvBuilder *builder)
{
    g_strv_builder_add(builder, mode);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    sonde_document_command(document, "start", (const char *const *)arguments, nullptr, nullptr);
    sonde_document_set_measure(document, SONDE_MEASURE_TRACED);
}

/* Keeps what the mode instruments already. */
static void add_selected_method(SondeDocument *document, const char *mode)
{
    const char *method = sonde_document_method(document);
    bool is_on = sonde_document_is_recording(document, mode);
    g_auto(GStrv) included = patterns_of(document, mode, "include");
    g_auto(GStrv) excluded = patterns_of(document, mode, "exclude");
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    g_autofree char *argument = g_strconcat("include=", method, nullptr);

    if (is_on) {
        add_patterns(arguments, "include", included);
        add_patterns(arguments, "exclude", excluded);
    }
    bool has_it = is_on && (*included ? g_strv_contains((const char *const *)included, method)
                                      : !sonde_is_library(method));
    if (!has_it)
        g_strv_builder_add(arguments, argument);
    start(document, mode, arguments);
}

/* A comparison has neither source nor call graph. */
static bool has_method(SondeDocument *document)
{
    return sonde_document_method(document) && !sonde_document_is_comparison(document);
}

static bool has_java_method(SondeDocument *document)
{
    return has_method(document) && sonde_document_signature(document);
}

/* The classes that the JVM makes for lambdas cannot be changed. */
static bool can_instrument(SondeDocument *document)
{
    return sonde_document_is_live(document) && has_java_method(document) &&
           !strstr(sonde_document_method(document), "$$Lambda");
}

static void trace_method(SondeWindow *window, SondeDocument *document)
{
    add_selected_method(document, "tracing");
    sonde_document_show(document, "cpu/methods");
}

static void time_lines(SondeWindow *window, SondeDocument *document)
{
    add_selected_method(document, "lines");
    sonde_document_show_source(document, 0);
}

static void show_source(SondeWindow *window, SondeDocument *document)
{
    sonde_document_show_source(document, 0);
}

static void show_graph(SondeWindow *window, SondeDocument *document)
{
    sonde_document_show(document, "cpu/graph/selected");
}

typedef struct {
    SondeDocument *document;
    GtkComboBox *mode;
    GtkTextBuffer *lists[2];
} Editor;

static const char *const kinds[] = {"include", "exclude"};

static void load_patterns(Editor *editor)
{
    for (int i = 0; i < 2; i++) {
        g_auto(GStrv) patterns =
            patterns_of(editor->document, gtk_combo_box_get_active_id(editor->mode), kinds[i]);
        g_autofree char *text = g_strjoinv("\n", patterns);
        if (*text && !gtk_text_buffer_get_modified(editor->lists[i])) {
            gtk_text_buffer_set_text(editor->lists[i], text, -1);
            gtk_text_buffer_set_modified(editor->lists[i], FALSE);
        }
    }
}

static GtkTextBuffer *add_list(GtkGrid *form, const char *title)
{
    GtkWidget *text = g_object_new(GTK_TYPE_TEXT_VIEW, "monospace", TRUE, "accepts-tab", FALSE,
                                   "left-margin", 6, "top-margin", 4, nullptr);
    GtkWidget *frame = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "shadow-type", GTK_SHADOW_IN,
                                    "min-content-height", 90, "min-content-width", 420, nullptr);

    sonde_ui_name(text, title);
    gtk_container_add(GTK_CONTAINER(frame), text);
    sonde_ui_form_row(form, title, frame);
    return gtk_text_view_get_buffer(GTK_TEXT_VIEW(text));
}

static GtkComboBox *create_modes(SondeDocument *document)
{
    static const char *const modes[][2] = {{"tracing", "Calls and their time"},
                                           {"counting", "Calls only"},
                                           {"lines", "Calls, lines and their time"}};
    GtkComboBoxText *combo = GTK_COMBO_BOX_TEXT(gtk_combo_box_text_new());

    for (int i = 0; i < (int)G_N_ELEMENTS(modes); i++) {
        gtk_combo_box_text_append(combo, modes[i][0], modes[i][1]);
        if (i == 0 || sonde_document_is_recording(document, modes[i][0]))
            gtk_combo_box_set_active(GTK_COMBO_BOX(combo), i);
    }
    return GTK_COMBO_BOX(combo);
}

static void apply(const Editor *editor)
{
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();

    for (int i = 0; i < 2; i++) {
        g_autofree char *text = nullptr;
        g_object_get(editor->lists[i], "text", &text, nullptr);
        g_auto(GStrv) patterns = g_strsplit_set(text, "\r\n", -1);
        add_patterns(arguments, kinds[i], patterns);
    }
    start(editor->document, gtk_combo_box_get_active_id(editor->mode), arguments);
    sonde_document_show(editor->document, "cpu/methods");
}

static void edit_filters(SondeWindow *window, SondeDocument *document)
{
    GtkGrid *form;
    GtkWidget *dialog = sonde_ui_dialog(window, "Trace", "Start", &form);
    g_autoptr(SondeDocument) held = g_object_ref(document);
    Editor editor = {held, create_modes(document)};

    sonde_ui_form_row(form, "Record", GTK_WIDGET(editor.mode));
    editor.lists[0] = add_list(form, "Include");
    editor.lists[1] = add_list(form, "Exclude");
    GtkWidget *help = sonde_ui_paragraph(
        "One class or method a line, as in com.shop.* or com.shop.Cart.add. With nothing "
        "included, the application is taken, without the JDK and well-known libraries.",
        "dim-label");
    gtk_label_set_max_width_chars(GTK_LABEL(help), 56);
    gtk_grid_attach_next_to(form, help, nullptr, GTK_POS_BOTTOM, 2, 1);
    g_signal_connect_swapped(editor.mode, "changed", G_CALLBACK(load_patterns), &editor);
    load_patterns(&editor);
    gtk_widget_show_all(dialog);
    if (gtk_dialog_run(GTK_DIALOG(dialog)) == GTK_RESPONSE_ACCEPT)
        apply(&editor);
    gtk_widget_destroy(dialog);
}

const SondeAction sonde_trace_action = {
    "trace", "Trace…", SONDE_MENU_APPLICATION, "<Control>t", sonde_document_is_live, edit_filters,
};
const SondeAction sonde_show_source_action = {
    "show-source", "Show Source", SONDE_MENU_METHOD, "F4", has_java_method, show_source,
};
const SondeAction sonde_show_graph_action = {
    "show-graph", "Show in Call Graph", SONDE_MENU_METHOD, nullptr, has_method, show_graph,
};
const SondeAction sonde_trace_method_action = {
    "trace-method", "Trace This Method", SONDE_MENU_METHOD, nullptr, can_instrument, trace_method,
};
const SondeAction sonde_time_lines_action = {
    "time-lines", "Time Its Lines", SONDE_MENU_METHOD, nullptr, can_instrument, time_lines,
};
