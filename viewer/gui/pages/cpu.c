/* cpu.c: the timeline, above the views of stacks in cpu-views.def. */
#include "pages/stack-controls.h"
#include "widgets/flame-graph.h"
#include "widgets/pager.h"
#include "widgets/table-view.h"
#include "widgets/timeline.h"
#include "widgets/ui.h"

#define PAGE(name) extern const SondePage sonde_##name##_page;
#include "pages/cpu-views.def"
#undef PAGE

static const SondePage *const views[] = {
#define PAGE(name) &sonde_##name##_page,
#include "pages/cpu-views.def"
#undef PAGE
    nullptr};

static GtkWidget *create_flame(SondeDocument *document)
{
    return sonde_flame_graph_new(document, "tree");
}

static GtkWidget *create_table(SondeDocument *document, const char *view, const char *name,
                               unsigned flags)
{
    GtkWidget *table = sonde_table_view_new(document, view, name, flags);

    /* The rest would leave the names no room, and is in the tooltip. */
    if (sonde_document_is_comparison(document))
        sonde_table_view_set_columns(SONDE_TABLE_VIEW(table),
                                     "method *_before *_after *_delta own*_delta significant");
    return table;
}

static GtkWidget *create_tree(SondeDocument *document)
{
    return create_table(document, "tree", "Call Tree",
                        SONDE_TABLE_OPEN_HOT_PATH | SONDE_TABLE_SEARCH_DEEP);
}

static GtkWidget *create_methods(SondeDocument *document)
{
    return create_table(document, "methods", "Methods", SONDE_TABLE_FOLLOW_METHOD);
}

const SondePage sonde_flame_page = {"flame", "Flame Graph", create_flame};
const SondePage sonde_tree_page = {"tree", "Call Tree", create_tree};
const SondePage sonde_methods_page = {"methods", "Methods", create_methods};

static GtkWidget *create_views(SondeDocument *document)
{
    SondeRange span = sonde_document_span(document);

    /* Collapsed stacks have no times. */
    if (sonde_document_path(document) && span.end_ns <= span.begin_ns)
        return sonde_stack_views_new(document, views);
    return sonde_ui_split(GTK_ORIENTATION_VERTICAL, sonde_timeline_new(document, nullptr),
                          sonde_stack_views_new(document, views), 0.18);
}

static void update(void *stack)
{
    SondeDocument *document = g_object_get_data(stack, "document");
    bool is_ready = sonde_has_stacks(document) || sonde_document_is_recording(document, nullptr);

    gtk_stack_set_visible_child_name(stack, is_ready ? "views" : "empty");
}

static GtkWidget *create_invitation(void)
{
    GtkWidget *empty = sonde_ui_empty_state(
        "utilities-system-monitor-symbolic", "Nothing Recorded Yet",
        "Sampling shows which methods use the CPU. It is light enough for production.");
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "label", "Record CPU", "action-name",
                                     "win.record", "halign", GTK_ALIGN_CENTER, nullptr);

    sonde_ui_style(button, "suggested-action");
    gtk_container_add(GTK_CONTAINER(empty), button);
    return empty;
}

static GtkWidget *create(SondeDocument *document)
{
    GtkStack *stack = g_object_new(GTK_TYPE_STACK, "homogeneous", FALSE, nullptr);

    gtk_stack_add_named(stack, create_invitation(), "empty");
    gtk_stack_add_named(stack, create_views(document), "views");
    gtk_widget_show_all(GTK_WIDGET(stack));
    g_object_set_data(G_OBJECT(stack), "document", document);
    sonde_document_observe(document, SONDE_CHANGE_DATA, update, stack);
    update(stack);
    return GTK_WIDGET(stack);
}

static bool applies(SondeDocument *document)
{
    return sonde_document_target(document) || sonde_has_stacks(document);
}

const SondePage sonde_cpu_page = {"cpu", "CPU", create, applies};
