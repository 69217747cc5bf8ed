#include "widgets/flame/private.h"
#include "widgets/paint.h"
#include "widgets/progress.h"
#include "widgets/ui.h"

G_DEFINE_TYPE(SondeFlameGraph, sonde_flame_graph, GTK_TYPE_BOX)

static void scroll_into_view(SondeFlameGraph *self, uint32_t box, int rows_around)
{
    double y = SONDE_FLAME_MARGIN + sonde_box(self->boxes, box)->depth * SONDE_FLAME_ROW;

    gtk_adjustment_clamp_page(self->scroll, y - rows_around * SONDE_FLAME_ROW,
                              y + (rows_around + 1) * SONDE_FLAME_ROW);
}

static void update_scrolling(SondeFlameGraph *self)
{
    int page = gtk_widget_get_allocated_height(self->area);

    if (!self->boxes || page <= 1)
        return;

    int height = MAX(sonde_flame_height(self, gtk_widget_get_allocated_width(self->area)), page);
    gtk_adjustment_configure(self->scroll,
                             self->was_touched ? gtk_adjustment_get_value(self->scroll) : 0, 0,
                             height, SONDE_FLAME_ROW, page, page);
    gtk_widget_set_opacity(self->scrollbar, height > page);
    /* Frameworks put many rows above the code that matters. */
    if (!self->was_touched)
        scroll_into_view(self, self->boxes->hottest, 2);
}

static gboolean on_tick(GtkWidget *area, GdkFrameClock *clock, void *self)
{
    update_scrolling(self);
    return G_SOURCE_REMOVE;
}

/* A scroll bar ignores changes that are made during the layout. */
static gboolean on_resized(SondeFlameGraph *self)
{
    gtk_widget_add_tick_callback(self->area, on_tick, self, nullptr);
    return FALSE;
}

static void refresh(SondeFlameGraph *self)
{
    g_autofree char *selected = sonde_flame_describe(self, self->selected);
    g_autofree char *status = sonde_flame_status(self);
    g_autofree char *spoken = g_strconcat(selected, "\n", status, nullptr);

    atk_object_set_description(gtk_widget_get_accessible(self->area), spoken);
    update_scrolling(self);
    gtk_widget_queue_draw(GTK_WIDGET(self));
    sonde_ui_refresh_tooltip(self);
}

static void ask_for_detail(SondeFlameGraph *self, const SondeBox *box)
{
    g_autofree char *key = g_strdup_printf("%" G_GUINT64_FORMAT, box->key);
    g_autofree char *weight = g_strdup_printf("%" G_GINT64_FORMAT, box->weight);

    sonde_feed_set(self->feed, "zoom-key", key);
    sonde_feed_set(self->feed, "zoom-weight", weight);
}

void sonde_flame_zoom(SondeFlameGraph *self, uint32_t box)
{
    if (box != self->zoom && self->boxes->is_pruned)
        ask_for_detail(self, sonde_box(self->boxes, box));
    self->was_touched = true;
    self->zoom = box;
    self->zoom_key = sonde_box(self->boxes, box)->key;
    refresh(self);
}

void sonde_flame_select(SondeFlameGraph *self, uint32_t box)
{
    const SondeBoxName *name = sonde_box_name(self->boxes, box);
    uint32_t zoom = self->zoom;

    self->selected = box;
    self->selected_key = sonde_box(self->boxes, box)->key;
    while (box < zoom || box >= sonde_box(self->boxes, zoom)->end)
        zoom = sonde_box(self->boxes, zoom)->parent;
    sonde_flame_zoom(self, zoom);
    if (box)
        scroll_into_view(self, box, 0);
    sonde_document_select_method(self->document, name->is_method ? name->text : nullptr,
                                 name->signature);
}

static void on_search(void *owner)
{
    SondeFlameGraph *self = owner;
    const char *search = sonde_document_search(self->document);

    g_clear_pointer(&self->matches, g_free);
    sonde_feed_set(self->feed, "highlight", *search ? search : nullptr);
    if (!self->boxes)
        return;
    if (*search)
        self->matches = sonde_boxes_match(self->boxes, search);
    refresh(self);
}

/* Goes from the heaviest match to the lightest. */
static void on_next_match(SondeFlameGraph *self)
{
    if (!self->matches || !gtk_widget_get_mapped(self->area))
        return;

    const SondeBox *from = sonde_box(self->boxes, self->selected);
    int64_t limit = self->matches[from->name] ? from->weight : INT64_MAX;
    uint32_t next = 0, heaviest = 0;

    for (uint32_t i = 1; i < self->boxes->boxes->len; i++) {
        const SondeBox *box = sonde_box(self->boxes, i);
        bool follows = box->weight < limit || (box->weight == limit && i > self->selected);

        if (!self->matches[box->name])
            continue;
        if (!heaviest || box->weight > sonde_box(self->boxes, heaviest)->weight)
            heaviest = i;
        if (follows && (!next || box->weight > sonde_box(self->boxes, next)->weight))
            next = i;
    }
    if (heaviest)
        sonde_flame_select(self, next ? next : heaviest);
}

static void on_method(void *owner)
{
    SondeFlameGraph *self = owner;
    const SondeBoxName *name = self->boxes ? sonde_box_name(self->boxes, self->selected) : nullptr;

    if (name && name->is_method && g_strcmp0(name->text, sonde_document_method(self->document))) {
        self->selected = self->selected_key = 0;
        refresh(self);
    }
    gtk_widget_queue_draw(self->area);
}

static void explain_emptiness(SondeFlameGraph *self, const SondeBoxes *boxes, const GError *error)
{
    const char *note = error ? error->message : boxes ? sonde_table_note(boxes->table) : "";

    sonde_ui_set_empty_text(self->empty, note ? note : "There is nothing to show.");
    gtk_widget_set_visible(self->clear, sonde_feed_is_filtered(self->feed));
}

static void on_result(void *owner, void *result, const GError *error)
{
    SondeFlameGraph *self = owner;
    const SondeBoxes *boxes = result;

    self->boxes = boxes && sonde_box(boxes, 0)->weight > 0 ? boxes : nullptr;
    self->zoom = self->boxes ? sonde_boxes_find(boxes, self->zoom_key) : 0;
    self->selected = self->boxes ? sonde_boxes_find(boxes, self->selected_key) : 0;
    if (!self->boxes)
        explain_emptiness(self, boxes, error);
    gtk_stack_set_visible_child_name(self->stack, self->boxes ? "graph" : "empty");
    on_search(self);
}

static void on_busy(void *owner, const char *stage, double fraction)
{
    sonde_progress_bar_update(SONDE_FLAME_GRAPH(owner)->progress, stage, fraction);
}

static gboolean draw_graph(SondeFlameGraph *self, cairo_t *cr)
{
    sonde_flame_paint(self, cr, gtk_widget_get_allocated_width(self->area),
                      gtk_adjustment_get_value(self->scroll),
                      gtk_widget_get_allocated_height(self->area));
    sonde_paint_focus(cr, self->area);
    return FALSE;
}

static gboolean draw_legend(SondeFlameGraph *self, cairo_t *cr)
{
    int width = gtk_widget_get_allocated_width(self->legend);

    if (!self->boxes)
        return FALSE;

    g_autofree char *status = sonde_flame_status(self);
    sonde_flame_paint_legend(self, cr, width);
    sonde_paint_ink(cr, self->area, self->matches ? 1 : 0.55);
    sonde_paint_text(cr, self->area, status, width - 12, SONDE_FLAME_LEGEND / 2.0, 1, 0);
    return FALSE;
}

static GtkWidget *create_graph(SondeFlameGraph *self)
{
    GtkGrid *grid = GTK_GRID(gtk_grid_new());

    self->scroll = gtk_adjustment_new(0, 0, 1, 1, 1, 1);
    self->scrollbar = gtk_scrollbar_new(GTK_ORIENTATION_VERTICAL, self->scroll);
    self->area = g_object_new(GTK_TYPE_DRAWING_AREA, "expand", TRUE, "width-request", 240, nullptr);
    self->legend =
        g_object_new(GTK_TYPE_DRAWING_AREA, "height-request", SONDE_FLAME_LEGEND, nullptr);
    sonde_ui_name(self->area, "Flame graph");
    sonde_ui_name(self->legend, "Legend");
    gtk_grid_attach(grid, self->area, 0, 0, 1, 1);
    gtk_grid_attach(grid, self->scrollbar, 1, 0, 1, 1);
    gtk_grid_attach(grid, self->legend, 0, 1, 2, 1);
    g_signal_connect_swapped(self->area, "draw", G_CALLBACK(draw_graph), self);
    g_signal_connect_swapped(self->legend, "draw", G_CALLBACK(draw_legend), self);
    g_signal_connect_swapped(self->area, "configure-event", G_CALLBACK(on_resized), self);
    g_signal_connect_object(self->scroll, "value-changed", G_CALLBACK(gtk_widget_queue_draw),
                            self->area, G_CONNECT_SWAPPED);
    sonde_flame_connect_input(self);
    return GTK_WIDGET(grid);
}

static void clear_filters(void *self)
{
    sonde_document_clear_filters(SONDE_FLAME_GRAPH(self)->document);
}

static void sonde_flame_graph_finalize(GObject *object)
{
    SondeFlameGraph *self = SONDE_FLAME_GRAPH(object);

    g_object_unref(self->document);
    g_free(self->matches);
    G_OBJECT_CLASS(sonde_flame_graph_parent_class)->finalize(object);
}

static void sonde_flame_graph_class_init(SondeFlameGraphClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = sonde_flame_graph_finalize;
}

static void sonde_flame_graph_init(SondeFlameGraph *self)
{
    self->empty = sonde_ui_empty_state(nullptr, nullptr, "");
    self->clear = sonde_ui_empty_button(self->empty, "Clear Filters", clear_filters, self);
    sonde_ui_start_hidden(self->clear);
    self->progress = sonde_progress_bar_new(nullptr);
    self->stack = g_object_new(GTK_TYPE_STACK, "homogeneous", FALSE, nullptr);
    gtk_stack_add_named(self->stack, self->empty, "empty");
    gtk_stack_add_named(self->stack, create_graph(self), "graph");

    gtk_orientable_set_orientation(GTK_ORIENTABLE(self), GTK_ORIENTATION_VERTICAL);
    sonde_ui_style(self, "sonde-paper");
    gtk_box_pack_start(GTK_BOX(self), GTK_WIDGET(self->stack), TRUE, TRUE, 0);
    gtk_container_add(GTK_CONTAINER(self), self->progress);
    gtk_widget_show_all(GTK_WIDGET(self));
}

GtkWidget *sonde_flame_graph_new(SondeDocument *document, const char *view)
{
    SondeFlameGraph *self = g_object_new(SONDE_TYPE_FLAME_GRAPH, nullptr);

    self->document = g_object_ref(document);
    self->feed = sonde_feed_new(document, view, on_result, self);
    sonde_feed_set_shape(self->feed, sonde_boxes_new, sonde_boxes_free);
    sonde_feed_on_busy(self->feed, on_busy);
    sonde_document_observe(document, SONDE_CHANGE_SEARCH, on_search, self);
    sonde_document_observe(document, SONDE_CHANGE_METHOD, on_method, self);
    on_search(self);
    g_signal_connect_object(document, "next-match", G_CALLBACK(on_next_match), self,
                            G_CONNECT_SWAPPED);
    return GTK_WIDGET(self);
}

SondeFeed *sonde_flame_graph_feed(SondeFlameGraph *self)
{
    return self->feed;
}
