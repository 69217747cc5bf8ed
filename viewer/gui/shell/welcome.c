#include "shell/welcome.h"

#include <sonde/jvms.h>

#include "actions/action.h"
#include "shell/recent.h"
#include "shell/targets.h"
#include "widgets/ui.h"

enum {
    REFRESH_SECONDS = 2,
    MAX_RECENT = 8
};

static void open_jvm(GtkWidget *row)
{
    SondeTarget target = {g_object_get_data(G_OBJECT(row), "pid"), .attach = true};

    sonde_window_open_target(sonde_window_of(row), &target);
}

static SondeCell cell(SondeTable *table, const SondeRow *row, const char *column)
{
    return row->cells[sonde_table_find_column(table, column)];
}

static void describe_uptime(GString *text, int64_t uptime_ns)
{
    int minutes = (int)(uptime_ns / (60 * SONDE_SECOND)), hours = minutes / 60;

    if (hours >= 48)
        g_string_append_printf(text, " · up %d days", hours / 24);
    else if (hours >= 2)
        g_string_append_printf(text, " · up %d hours", hours);
    else if (minutes >= 2)
        g_string_append_printf(text, " · up %d minutes", minutes);
    else
        g_string_append(text, " · just started");
}

static char *describe_jvm(SondeTable *jvms, const SondeRow *jvm)
{
    static const char *const details[][2] = {
        {"version", "Java "}, {"user", ""}, {"container", "container "}};
    GString *text = g_string_new(nullptr);

    g_string_printf(text, "Process %d", (int)cell(jvms, jvm, "pid").number);
    for (size_t i = 0; i < G_N_ELEMENTS(details); i++) {
        const char *value = cell(jvms, jvm, details[i][0]).text;

        if (value && *value)
            g_string_append_printf(text, " · %s%s", details[i][1], value);
    }
    int64_t uptime_ns = cell(jvms, jvm, "uptime_ns").number;
    if (uptime_ns != SONDE_UNKNOWN)
        describe_uptime(text, uptime_ns);
    return g_string_free(text, FALSE);
}

static GtkWidget *find_row(GtkWidget *card, const char *pid)
{
    GtkListBoxRow *row;

    for (int i = 0; (row = gtk_list_box_get_row_at_index(GTK_LIST_BOX(card), i)); i++)
        if (g_str_equal(g_object_get_data(G_OBJECT(row), "pid"), pid))
            return GTK_WIDGET(row);
    return nullptr;
}

static GtkWidget *add_row(GtkWidget *card, const char *pid)
{
    GtkWidget *row = sonde_ui_card_row(card, "application-x-executable-symbolic", "", "", open_jvm);
    GtkWidget *verb = g_object_new(GTK_TYPE_LABEL, "visible", TRUE, nullptr);

    gtk_container_add(GTK_CONTAINER(gtk_bin_get_child(GTK_BIN(row))), verb);
    g_object_set_data(G_OBJECT(row), "verb", verb);
    g_object_set_data_full(G_OBJECT(row), "pid", g_strdup(pid), g_free);
    return row;
}

static GtkWidget *show_jvm(GtkWidget *card, SondeTable *jvms, const SondeRow *jvm)
{
    const char *name = cell(jvms, jvm, "name").text;
    bool has_agent = cell(jvms, jvm, "agent").number == 1;
    g_autofree char *details = describe_jvm(jvms, jvm);
    g_autofree char *title = g_utf8_make_valid(name ? name : "Unknown", -1);
    g_autofree char *pid = g_strdup_printf("%d", (int)cell(jvms, jvm, "pid").number);
    GtkWidget *row = find_row(card, pid);

    row = row ? row : add_row(card, pid);
    GtkLabel *verb = g_object_get_data(G_OBJECT(row), "verb");
    sonde_ui_set_card_row(row, title, details);
    gtk_label_set_text(verb, has_agent ? "Connect" : "Attach");
    sonde_ui_set_style(verb, "sonde-live", has_agent);
    gtk_widget_set_tooltip_text(row, has_agent ? "Sonde's agent is in this JVM"
                                               : "Load Sonde's agent into this JVM");
    return row;
}

static bool is_under_pointer(GtkWidget *card)
{
    GdkSeat *seat = gdk_display_get_default_seat(gtk_widget_get_display(card));
    int x, y;

    gdk_window_get_device_position(gtk_widget_get_window(card), gdk_seat_get_pointer(seat), &x, &y,
                                   nullptr);
    return x >= 0 && y >= 0 && x < gtk_widget_get_allocated_width(card) &&
           y < gtk_widget_get_allocated_height(card);
}

/* No row moves under the pointer: a click on the wrong one would load the agent into it. */
static void show_jvms(GObject *object, GAsyncResult *result, void *unused)
{
    g_autoptr(SondeTable) jvms = g_task_propagate_pointer(G_TASK(result), nullptr);
    GtkWidget *card = GTK_WIDGET(object);

    if (!gtk_widget_get_mapped(card))
        return;

    g_autoptr(GList) ended = gtk_container_get_children(GTK_CONTAINER(card));
    for (SondeWalk walk = {}; sonde_table_walk(jvms, &walk);)
        ended = g_list_remove(ended, show_jvm(card, jvms, walk.row));
    for (GList *each = ended; each; each = each->next) {
        if (is_under_pointer(card))
            gtk_widget_set_sensitive(each->data, FALSE);
        else
            gtk_widget_destroy(each->data);
    }
}

static void list_jvms(GTask *task, void *source, void *data, GCancellable *cancel)
{
    g_task_return_pointer(task, sonde_jvms_list(), (GDestroyNotify)sonde_table_unref);
}

static gboolean refresh_jvms(void *card)
{
    if (gtk_widget_get_mapped(card)) {
        g_autoptr(GTask) task = g_task_new(card, nullptr, show_jvms, nullptr);
        g_task_run_in_thread(task, list_jvms);
    }
    return G_SOURCE_CONTINUE;
}

static GtkWidget *create_jvms(void)
{
    GtkWidget *card = sonde_ui_card();

    GtkWidget *none =
        sonde_ui_paragraph("No JVM is running here. One that starts will show up.", "dim-label");

    g_object_set(none, "margin", 10, "visible", TRUE, nullptr);
    gtk_list_box_set_placeholder(GTK_LIST_BOX(card), none);
    sonde_ui_name(card, "Running JVMs");
    sonde_ui_every(card, REFRESH_SECONDS * 1000, refresh_jvms);
    g_signal_connect_after(card, "map", G_CALLBACK(refresh_jvms), nullptr);
    return card;
}

static void open_recent(GtkWidget *row)
{
    sonde_window_open_file(sonde_window_of(row), g_object_get_data(G_OBJECT(row), "path"));
}

static void show_recent(GtkWidget *card)
{
    g_autoptr(GPtrArray) paths = sonde_recent_list(MAX_RECENT);

    sonde_ui_remove_children(card);
    for (unsigned i = 0; i < paths->len; i++) {
        g_autofree char *name = g_filename_display_basename(paths->pdata[i]);
        g_autofree char *parent = g_path_get_dirname(paths->pdata[i]);
        g_autofree char *folder = g_filename_display_name(parent);
        const char *icon = g_file_test(paths->pdata[i], G_FILE_TEST_IS_DIR)
                               ? "folder-symbolic"
                               : "camera-photo-symbolic";
        GtkWidget *row = sonde_ui_card_row(card, icon, name, folder, open_recent);

        g_object_set_data_full(G_OBJECT(row), "path", g_strdup(paths->pdata[i]), g_free);
    }
    if (paths->len == 0)
        sonde_ui_card_row(card, nullptr,
                          "Snapshots, heap dumps and JFR files that you open show here.", nullptr,
                          nullptr);
}

static GtkWidget *create_recent(void)
{
    GtkWidget *card = sonde_ui_card();

    sonde_ui_name(card, "Recent files");
    g_signal_connect(card, "map", G_CALLBACK(show_recent), nullptr);
    return card;
}

static GtkWidget *create_buttons(void)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);

    for (const SondeAction *const *each = sonde_actions; *each; each++) {
        g_autofree char *name = g_strconcat("win.", (*each)->name, nullptr);

        if ((*each)->welcomes)
            gtk_container_add(GTK_CONTAINER(box), g_object_new(GTK_TYPE_BUTTON, "action-name", name,
                                                               "label", (*each)->title, nullptr));
    }
    return box;
}

static void add_section(GtkWidget *column, const char *title, GtkWidget *card)
{
    GtkWidget *heading = sonde_ui_label(title, "heading");

    gtk_widget_set_margin_top(heading, 12);
    gtk_container_add(GTK_CONTAINER(column), heading);
    gtk_container_add(GTK_CONTAINER(column), card);
}

GtkWidget *sonde_welcome_new(void)
{
    GtkWidget *page = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    GtkWidget *column = sonde_ui_column(page, 720);

    gtk_container_add(GTK_CONTAINER(column), sonde_ui_label("Welcome to Sonde", "title"));
    gtk_container_add(GTK_CONTAINER(column),
                      sonde_ui_paragraph("Choose a running application to watch it live, or open a "
                                         "recording.",
                                         "dim-label"));
    gtk_container_add(GTK_CONTAINER(column), create_buttons());
    add_section(column, "Running JVMs", create_jvms());
    add_section(column, "Remote JVMs", sonde_targets_card());
    add_section(column, "Recent Files", create_recent());
    return page;
}
