#include "workspace/console.h"

#include <signal.h>

#include "widgets/ui.h"

enum {
    CHUNK_BYTES = 16384,
    MAX_CHARACTERS = 200000,
    MAX_LINE_BYTES = 1000
};

typedef struct {
    void (*ended)(void *owner);
    void *owner;
    GtkWidget *widget, *title, *stop, *spinner;
    GtkTextView *text;
    GSubprocess *process; /* nullptr unless one runs */
    GCancellable *closed;
    GString *unfinished; /* the last line so far */
} Console;

static Console *console_of(void *widget)
{
    return g_object_get_data(widget, "sonde-console");
}

static void append(Console *console, const char *bytes, size_t size)
{
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(console->text);
    g_autofree char *valid = g_utf8_make_valid(bytes, size);
    GtkTextIter start, end;

    gtk_text_buffer_get_end_iter(buffer, &end);
    gtk_text_buffer_insert(buffer, &end, valid, -1);
    gtk_text_buffer_get_start_iter(buffer, &start);
    gtk_text_buffer_get_iter_at_offset(
        buffer, &end, MAX(gtk_text_buffer_get_char_count(buffer) - MAX_CHARACTERS, 0));
    gtk_text_buffer_delete(buffer, &start, &end);
    gtk_text_view_scroll_mark_onscreen(console->text, gtk_text_buffer_get_mark(buffer, "end"));
}

/* Whole lines are shown, so that no character is cut in two. Long ones are broken, because Pango
 * takes long over them. */
static void take_output(Console *console, const char *bytes, size_t size)
{
    g_autoptr(GString) lines = g_string_new(nullptr);

    for (const char *c = bytes; c < bytes + size; c++) {
        bool is_full = console->unfinished->len >= MAX_LINE_BYTES && (*c & 0xc0) != 0x80;

        if (*c == '\n' || is_full || console->unfinished->len > 2 * MAX_LINE_BYTES) {
            g_string_append_len(lines, console->unfinished->str, console->unfinished->len);
            g_string_append_c(lines, '\n');
            g_string_truncate(console->unfinished, 0);
        }
        if (*c != '\n')
            g_string_append_c(console->unfinished, *c);
    }
    append(console, lines->str, lines->len);
}

static void on_read(GObject *stream, GAsyncResult *result, void *data)
{
    g_autoptr(GtkWidget) widget = data;
    g_autoptr(GBytes) bytes =
        g_input_stream_read_bytes_finish(G_INPUT_STREAM(stream), result, nullptr);
    Console *console = console_of(widget);
    size_t size = bytes ? g_bytes_get_size(bytes) : 0;

    /* The output of a closed tab is still read, so that the target can end in peace. */
    if (size)
        g_input_stream_read_bytes_async(G_INPUT_STREAM(stream), CHUNK_BYTES, G_PRIORITY_LOW,
                                        nullptr, on_read, g_object_ref(widget));
    if (g_cancellable_is_cancelled(console->closed))
        return;
    if (size)
        take_output(console, g_bytes_get_data(bytes, nullptr), size);
    else if (console->unfinished->len)
        take_output(console, "\n", 1);
}

static void show_state(Console *console, const char *title)
{
    gtk_label_set_text(GTK_LABEL(console->title), title);
    gtk_widget_set_visible(console->stop, console->process != nullptr);
    gtk_widget_set_visible(console->spinner, console->process != nullptr);
    gtk_widget_show(console->widget);
}

static void on_exited(GObject *object, GAsyncResult *result, void *data)
{
    if (!g_subprocess_wait_finish(G_SUBPROCESS(object), result, nullptr))
        return;

    Console *console = data;
    g_autoptr(GSubprocess) process = g_steal_pointer(&console->process);
    int status = g_subprocess_get_if_exited(process) ? g_subprocess_get_exit_status(process)
                                                     : 128 + g_subprocess_get_term_sig(process);
    g_autofree char *title = g_strdup_printf("Ended with status %d", status);

    show_state(console, status == 128 + SIGTERM ? "Stopped" : status ? title : "Ended");
    console->ended(console->owner);
}

static void stop(Console *console)
{
    const char *pid = console->process ? g_subprocess_get_identifier(console->process) : nullptr;

    if (pid)
        kill(-(pid_t)g_ascii_strtoll(pid, nullptr, 10), SIGTERM);
}

static void lead_group(void *unused)
{
    setpgid(0, 0);
}

static char *find_command_line(void)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", nullptr);
    g_autofree char *folder = g_path_get_dirname(program ? program : ".");

    return g_build_filename(folder, "sonde", nullptr);
}

void sonde_console_launch(GtkWidget *widget, const char *folder, const SondeSession *session,
                          const SondeSessionTarget *target, int repeat)
{
    Console *console = console_of(widget);
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE);
    g_autofree char *program = find_command_line();
    g_autofree char *times = g_strdup_printf("%d", repeat);
    g_autofree char *title = g_strdup_printf("Running %s / %s", session->name, target->name);
    g_autoptr(GError) error = nullptr;

    gtk_text_buffer_set_text(gtk_text_view_get_buffer(console->text), "", 0);
    g_subprocess_launcher_set_child_setup(launcher, lead_group, nullptr, nullptr);
    console->process = g_subprocess_launcher_spawn(launcher, &error, program, "session", "run",
                                                   "--workspace", folder, "--target", target->name,
                                                   "--repeat", times, "--", session->name, nullptr);
    show_state(console, error ? error->message : title);
    if (error)
        return;
    g_input_stream_read_bytes_async(g_subprocess_get_stdout_pipe(console->process), CHUNK_BYTES,
                                    G_PRIORITY_LOW, nullptr, on_read, g_object_ref(widget));
    g_subprocess_wait_async(console->process, console->closed, on_exited, console);
}

bool sonde_console_is_running(GtkWidget *widget)
{
    return console_of(widget)->process != nullptr;
}

static void on_destroy(Console *console)
{
    stop(console);
    g_clear_object(&console->process);
    g_cancellable_cancel(console->closed);
}

static void console_free(void *data)
{
    Console *console = data;

    g_object_unref(console->closed);
    g_string_free(console->unfinished, TRUE);
    g_free(console);
}

static GtkWidget *create_bar(Console *console)
{
    GtkWidget *bar = sonde_ui_toolbar();

    console->spinner = g_object_new(GTK_TYPE_SPINNER, "active", TRUE, nullptr);
    console->title = sonde_ui_label("", "heading");
    console->stop = gtk_button_new_with_label("Stop and Save");
    g_signal_connect_swapped(console->stop, "clicked", G_CALLBACK(stop), console);
    gtk_container_add(GTK_CONTAINER(bar), console->spinner);
    gtk_box_pack_start(GTK_BOX(bar), console->title, TRUE, TRUE, 2);
    gtk_container_add(GTK_CONTAINER(bar), console->stop);
    return bar;
}

GtkWidget *sonde_console_new(void (*ended)(void *owner), void *owner)
{
    GtkWidget *widget = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    Console *console = g_new0(Console, 1);
    GtkTextIter end;

    *console = (Console){ended, owner, widget, .closed = g_cancellable_new(),
                         .unfinished = g_string_new(nullptr)};
    console->text = g_object_new(GTK_TYPE_TEXT_VIEW, "wrap-mode", GTK_WRAP_WORD_CHAR, "editable",
                                 FALSE, "monospace", TRUE, "left-margin", 8, "top-margin", 4,
                                 "accepts-tab", FALSE, nullptr);
    sonde_ui_name(console->text, "Output");
    sonde_ui_style(console->text, "sonde-small");
    gtk_text_buffer_get_end_iter(gtk_text_view_get_buffer(console->text), &end);
    gtk_text_buffer_create_mark(gtk_text_view_get_buffer(console->text), "end", &end, FALSE);
    gtk_container_add(GTK_CONTAINER(widget), create_bar(console));
    gtk_box_pack_start(GTK_BOX(widget),
                       g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", console->text,
                                    "min-content-height", 110, nullptr),
                       TRUE, TRUE, 0);
    g_object_set_data_full(G_OBJECT(widget), "sonde-console", console, console_free);
    g_signal_connect_swapped(widget, "destroy", G_CALLBACK(on_destroy), console);
    sonde_ui_start_hidden(widget);
    return widget;
}
