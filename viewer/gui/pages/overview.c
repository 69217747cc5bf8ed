/* overview.c: what matters most, in sentences that lead to their views. */
#include "document/goals.h"
#include "pages/stack-controls.h"
#include "shell/window.h"
#include "widgets/chart.h"
#include "widgets/names.h"
#include "widgets/ui.h"

static void keep_text(GtkWidget *row, const char *key, const char *text)
{
    g_object_set_data_full(G_OBJECT(row), key, g_strdup(text), g_free);
}

static void follow_finding(GtkWidget *row)
{
    SondeDocument *document = g_object_get_data(G_OBJECT(gtk_widget_get_parent(row)), "document");
    const char *method = g_object_get_data(G_OBJECT(row), "method");

    if (method)
        sonde_document_select_method(document, method, nullptr);
    sonde_document_show(document, g_object_get_data(G_OBJECT(row), "page"));
}

static GtkWidget *add_finding(GtkWidget *card, const char *severity, bool has_page)
{
    const char *icon = g_str_equal(severity, "critical")  ? "dialog-error-symbolic"
                       : g_str_equal(severity, "warning") ? "dialog-warning-symbolic"
                                                          : "dialog-information-symbolic";
    g_autofree char *style = g_strconcat("sonde-", severity, nullptr);
    GtkWidget *row = sonde_ui_card_row(card, icon, "", "", has_page ? follow_finding : nullptr);
    GtkContainer *box = GTK_CONTAINER(gtk_bin_get_child(GTK_BIN(row)));

    sonde_ui_style(row, style);
    atk_object_set_description(gtk_widget_get_accessible(row), severity);
    if (has_page)
        gtk_container_add(box, g_object_new(GTK_TYPE_LABEL, "label", "Show ›", "name", "sonde-link",
                                            "visible", TRUE, nullptr));
    return row;
}

/* Rows stay in place while only their figures change, so that they can be clicked. */
static void show_finding(GtkWidget *card, SondeTable *table, const SondeRow *finding)
{
    GtkWidget *row = GTK_WIDGET(gtk_list_box_get_row_at_index(GTK_LIST_BOX(card), finding->index));
    const char *page = sonde_row_text(table, finding, "page");

    if (!row)
        row = add_finding(card, sonde_row_text(table, finding, "severity"), page);
    sonde_ui_set_card_row(row, sonde_row_text(table, finding, "text"),
                          sonde_row_text(table, finding, "evidence"));
    keep_text(row, "page", page);
    keep_text(row, "method", sonde_row_text(table, finding, "method"));
}

static void show_findings(void *card, void *table, const GError *error)
{
    g_autoptr(GString) shape = g_string_new(error ? error->message : "");

    for (SondeWalk walk = {}; table && sonde_table_walk(table, &walk);)
        g_string_append_printf(shape, "%s %s\n", sonde_row_text(table, walk.row, "finding"),
                               sonde_row_text(table, walk.row, "severity"));
    if (g_strcmp0(shape->str, g_object_get_data(card, "shape")) != 0) {
        keep_text(card, "shape", shape->str);
        sonde_ui_remove_children(card);
        if (error || !shape->len)
            sonde_ui_card_row(card, error ? "dialog-warning-symbolic" : "emblem-ok-symbolic",
                              error ? error->message : "Nothing stands out in what was recorded.",
                              nullptr, nullptr);
    }
    for (SondeWalk walk = {}; table && sonde_table_walk(table, &walk);)
        show_finding(card, table, walk.row);
}

static void show_busy(void *card, const char *stage, double fraction)
{
    GtkListBoxRow *row = gtk_list_box_get_row_at_index(card, 0);
    g_autofree char *text = g_strdup_printf("%s: %.0f%%", stage ? stage : "", 100 * fraction);

    if (stage && !g_object_get_data(card, "shape"))
        sonde_ui_set_card_row(GTK_WIDGET(row), fraction < 0 ? "Looking…" : text, nullptr);
}

static GtkWidget *create_findings(SondeDocument *document)
{
    GtkWidget *card = sonde_ui_card();

    sonde_ui_name(card, "Findings");
    sonde_ui_card_row(card, nullptr, "Looking…", nullptr, nullptr);
    g_object_set_data(G_OBJECT(card), "document", document);

    SondeFeed *feed = sonde_feed_new(document, "findings", show_findings, card);
    sonde_feed_follow(feed, SONDE_CHANGE_DATA | SONDE_CHANGE_RANGE | SONDE_CHANGE_THREADS);
    sonde_feed_on_busy(feed, show_busy);
    return card;
}

static void pursue(GtkWidget *row)
{
    sonde_goal_pursue(g_object_get_data(G_OBJECT(row), "goal"),
                      sonde_window_document(sonde_window_of(row)));
}

static void update_goals(void *box)
{
    SondeDocument *document = g_object_get_data(box, "document");

    gtk_widget_set_visible(box, sonde_document_is_live(document) &&
                                    !sonde_document_is_recording(document, nullptr));
}

static GtkWidget *create_goals(SondeDocument *document)
{
    GtkWidget *box = g_object_new(GTK_TYPE_BOX, "spacing", 12, "homogeneous", TRUE, nullptr);

    for (const SondeGoal *goal = sonde_goals; goal < sonde_goals + SONDE_N_LIGHT_GOALS; goal++) {
        GtkWidget *card = sonde_ui_card();
        GtkWidget *row =
            sonde_ui_card_row(card, "media-record-symbolic", goal->question, goal->answer, pursue);

        sonde_ui_name(card, goal->name);
        sonde_ui_style(row, "sonde-notice");
        g_object_set_data(G_OBJECT(row), "goal", (void *)goal);
        gtk_container_add(GTK_CONTAINER(box), card);
    }
    sonde_ui_start_hidden(box);
    g_object_set_data(G_OBJECT(box), "document", document);
    sonde_document_observe(document, SONDE_CHANGE_DATA, update_goals, box);
    update_goals(box);
    return box;
}

static void update_facts(void *label)
{
    static const char *const facts[][3] = {
        {"java_version", "Java ", ""}, {"collector", "", " collector"},
        {"cpus", "", " CPUs"},         {"pid", "process ", ""},
        {"host", "on ", ""},
    };
    g_autoptr(GString) text = g_string_new(nullptr);

    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++) {
        const char *value =
            sonde_document_property(g_object_get_data(label, "document"), facts[i][0]);

        if (value)
            g_string_append_printf(text, "%s%s%s%s", text->len ? " · " : "", facts[i][1], value,
                                   facts[i][2]);
    }
    if (!g_str_equal(gtk_label_get_text(label), text->str))
        gtk_label_set_text(label, text->str);
}

static GtkWidget *create_heading(SondeDocument *document)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12);
    GtkWidget *facts = sonde_ui_label("", "dim-label");

    g_object_set_data(G_OBJECT(facts), "document", document);
    sonde_document_observe(document, SONDE_CHANGE_DATA, update_facts, facts);
    update_facts(facts);
    gtk_container_add(GTK_CONTAINER(box), sonde_ui_label("Findings", "title"));
    gtk_box_pack_end(GTK_BOX(box), facts, FALSE, FALSE, 0);
    return box;
}

static void update_panels(void *panels)
{
    SondeDocument *document = g_object_get_data(panels, "document");

    gtk_widget_set_visible(g_object_get_data(panels, "charts"),
                           sonde_document_has_gauge(document, "heap_used_bytes"));
    gtk_widget_set_visible(g_object_get_data(panels, "hot spots"), sonde_has_stacks(document));
}

static void add_panel(GtkWidget *panels, const char *name, GtkWidget *panel)
{
    sonde_ui_style(panel, "sonde-frame");
    gtk_widget_set_size_request(panel, -1, 260);
    sonde_ui_start_hidden(panel);
    g_object_set_data(G_OBJECT(panels), name, panel);
    gtk_container_add(GTK_CONTAINER(panels), panel);
}

static GtkWidget *create_panels(SondeDocument *document)
{
    GtkWidget *panels = g_object_new(GTK_TYPE_BOX, "spacing", 12, "homogeneous", TRUE, nullptr);
    GtkContainer *charts = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL,
                                        "homogeneous", TRUE, nullptr);

    gtk_container_add(charts, sonde_cpu_chart_new(document));
    gtk_container_add(charts, sonde_heap_chart_new(document));
    add_panel(panels, "charts", GTK_WIDGET(charts));
    add_panel(panels, "hot spots", sonde_hot_spots_new(document));
    g_object_set_data(G_OBJECT(panels), "document", document);
    sonde_document_observe(document, SONDE_CHANGE_DATA, update_panels, panels);
    update_panels(panels);
    return panels;
}

static GtkWidget *create(SondeDocument *document)
{
    GtkWidget *page = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing",
                                   12, "margin", 18, nullptr);

    gtk_container_add(GTK_CONTAINER(page), create_heading(document));
    gtk_container_add(GTK_CONTAINER(page), create_findings(document));
    gtk_container_add(GTK_CONTAINER(page), create_goals(document));
    gtk_box_pack_start(GTK_BOX(page), create_panels(document), TRUE, TRUE, 0);
    return sonde_ui_scrolled(page);
}

const SondePage sonde_overview_page = {"overview", "Overview", create};
