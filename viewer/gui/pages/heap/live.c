/* live.c: the heap's chart, above the classes of a running JVM. */
#include "document/task.h"
#include "pages/heap/heap-pages.h"
#include "widgets/chart.h"
#include "widgets/pager.h"
#include "widgets/ui.h"

#define REST_FACTOR 100 /* keeps the pauses of automatic counts under 1% of the time */
#define LEAST_REST_NS (2 * SONDE_SECOND)
#define TICK_MS 500

typedef struct {
    SondeDocument *document;
    SondeTableView *table;
    SondeFeed *feed;
    GtkWidget *toolbar, *automatic, *status;
    bool is_counting;
    int64_t next_ns;
} Live;

/* The document has these, so that they outlast the page when its profile is compacted. */
typedef struct {
    Live *page;           /* or nullptr */
    SondeTable *retained; /* shown until the next count; or nullptr */
    bool keeps_counting;
} Choices;

static void free_choices(void *choices)
{
    sonde_table_unref(((Choices *)choices)->retained);
    g_free(choices);
}

static Choices *choices_of(SondeDocument *document)
{
    if (!g_object_get_data(G_OBJECT(document), "live-classes"))
        g_object_set_data_full(G_OBJECT(document), "live-classes", g_new0(Choices, 1),
                               free_choices);
    return g_object_get_data(G_OBJECT(document), "live-classes");
}

static Live *live_of(void *widget)
{
    return g_object_get_data(widget, "live");
}

static void on_counted(void *table, const char *const *answers)
{
    Live *live = live_of(table);
    const int64_t pause_ns = answers && answers[0] ? g_ascii_strtoll(answers[1], nullptr, 10) : 0;
    g_autofree char *pause =
        sonde_cell_format(SONDE_COLUMN_DURATION, (SondeCell){.number = pause_ns});
    g_autofree char *text =
        g_strdup_printf("The last count stopped the application for up to %s", pause);

    live->is_counting = false;
    g_clear_pointer(&choices_of(live->document)->retained, sonde_table_unref);
    live->next_ns = sonde_now_ns() + MAX(REST_FACTOR * pause_ns, LEAST_REST_NS);
    gtk_label_set_text(GTK_LABEL(live->status), answers ? text : "");
    if (!answers)
        gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(live->automatic), FALSE);
}

static void count(Live *live, const char *argument)
{
    if (live->is_counting || !sonde_document_is_live(live->document))
        return;
    live->is_counting = true;
    gtk_label_set_text(GTK_LABEL(live->status), "Counting…");
    sonde_document_command(live->document, "histogram", (const char *[]){argument, nullptr},
                           on_counted, live->table);
}

static void refresh(Live *live)
{
    count(live, nullptr);
}

static void mark(Live *live)
{
    count(live, "mark");
}

static gboolean tick(void *table)
{
    Live *live = live_of(table);

    if (gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(live->automatic)) &&
        gtk_widget_get_mapped(table) && sonde_now_ns() >= live->next_ns)
        refresh(live);
    return G_SOURCE_CONTINUE;
}

typedef struct {
    SondeDocument *document;
    SondeTable *classes;
} Capture;

static gboolean capture(void *data, const SondeProgress *progress, GCancellable *cancel,
                        GError **error)
{
    Capture *job = data;
    g_autoptr(SondeClient) client = sonde_document_connect(job->document, cancel, error);
    g_autoptr(SondeProfile) profile =
        client ? sonde_client_fetch_heap(client, progress, cancel, error) : nullptr;
    g_autoptr(SondeQuery) query = sonde_query_new();

    sonde_query_set_progress(query, progress);
    if (profile)
        job->classes =
            sonde_view_run(sonde_view_find("classes", nullptr), profile, query, cancel, error);
    return job->classes != nullptr;
}

static void show_retained(Live *live)
{
    gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(live->automatic), FALSE);
    gtk_label_set_text(GTK_LABEL(live->status), "From a capture of the heap");
    sonde_table_view_set_table(live->table, choices_of(live->document)->retained);
}

static void show_capture(SondeDocument *document, void *data)
{
    Choices *choices = choices_of(document);

    sonde_table_unref(choices->retained);
    choices->retained = g_steal_pointer(&((Capture *)data)->classes);
    if (choices->page)
        show_retained(choices->page);
}

static void free_capture(void *data)
{
    Capture *job = data;

    sonde_table_unref(job->classes);
    g_free(job);
}

static void ask_for_retained(Live *live)
{
    static const SondeTask task = {"Finding retained sizes", capture, show_capture, free_capture};
    Capture *job = g_new0(Capture, 1);

    job->document = live->document;
    sonde_task_start(live->document, &task, job);
}

static void on_classes(void *table, void *result, const GError *error)
{
    if (choices_of(live_of(table)->document)->retained)
        return;
    if (error)
        sonde_table_view_set_message(table, error->message);
    else if (result && sonde_table_count(result, nullptr))
        sonde_table_view_set_table(table, result);
    else
        sonde_table_view_set_message(
            table, "Count Objects lists the classes. It collects the "
                   "garbage, and stops the application meanwhile.\n\nTo find a leak, take a heap "
                   "snapshot now and another later, and compare them.");
}

static void add_button(Live *live, const char *title, const char *tooltip, void (*clicked)(Live *))
{
    GtkWidget *button =
        g_object_new(GTK_TYPE_BUTTON, "label", title, "tooltip-text", tooltip, nullptr);

    g_signal_connect_swapped(button, "clicked", G_CALLBACK(clicked), live);
    gtk_container_add(GTK_CONTAINER(live->toolbar), button);
}

static void fill_toolbar(Live *live)
{
    add_button(live, "Count Objects", "Collect the garbage and count what is left", refresh);
    add_button(live, "Mark", "Count, and show growth from now on", mark);
    add_button(live, "Retained Sizes", "Capture the heap to see what each class keeps alive",
               ask_for_retained);
    gtk_container_add(GTK_CONTAINER(live->toolbar),
                      g_object_new(GTK_TYPE_BUTTON, "label", "Heap Snapshot…", "action-name",
                                   "win.snapshot", "tooltip-text",
                                   "Save every object, to browse or to compare", nullptr));
    live->automatic = g_object_new(GTK_TYPE_CHECK_BUTTON, "label", "Keep Counting", "tooltip-text",
                                   "As often as keeps the pauses under 1% of the time", nullptr);
    live->status = sonde_ui_label("", "dim-label");
    gtk_container_add(GTK_CONTAINER(live->toolbar), live->automatic);
    gtk_box_pack_end(GTK_BOX(live->toolbar), live->status, FALSE, FALSE, 6);
}

static void update(void *table)
{
    const Live *live = live_of(table);

    gtk_widget_set_sensitive(live->toolbar, sonde_document_is_live(live->document));
}

static void leave_choices(Live *live)
{
    choices_of(live->document)->page = nullptr;
}

static void on_automatic(GtkToggleButton *button, Choices *choices)
{
    choices->keeps_counting = gtk_toggle_button_get_active(button);
}

static void take_up_choices(Live *live)
{
    Choices *choices = choices_of(live->document);

    choices->page = live;
    g_signal_connect_swapped(live->table, "destroy", G_CALLBACK(leave_choices), live);
    g_signal_connect(live->automatic, "toggled", G_CALLBACK(on_automatic), choices);
    gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(live->automatic), choices->keeps_counting);
    if (choices->retained)
        show_retained(live);
}

static GtkWidget *create(SondeDocument *document)
{
    GtkWidget *table = sonde_table_view_new(document, nullptr, "Classes", 0);

    Live *live = g_new(Live, 1);

    *live = (Live){document, SONDE_TABLE_VIEW(table),
                   sonde_feed_new(document, "classes", on_classes, table), sonde_ui_toolbar()};
    g_object_set_data_full(G_OBJECT(table), "live", live, g_free);
    sonde_feed_follow(live->feed, SONDE_CHANGE_DATA);
    fill_toolbar(live);
    take_up_choices(live);
    sonde_ui_every(table, TICK_MS, tick);
    sonde_document_observe(document, SONDE_CHANGE_STATE, update, table);
    update(table);

    return sonde_ui_split(GTK_ORIENTATION_VERTICAL, sonde_heap_chart_new(document),
                          sonde_ui_under(live->toolbar, table), 0.3);
}

static bool applies(SondeDocument *document)
{
    return sonde_document_target(document) ||
           (sonde_document_has_events(document, "class_counts") &&
            !sonde_document_has_heap(document));
}

const SondePage sonde_live_classes_page = {"live", "Classes", create, applies};
