#include "pages/call-graph/canvas.h"

#include <math.h>

#include "actions/action.h"
#include "widgets/paint.h"
#include "widgets/ui.h"

#define LEAST_READABLE_SCALE 0.8
#define SCROLL_STEP 48

typedef struct {
    SondeDocument *document;
    void (*activate)(void *data);
    void *data;
    const SondeCallGraph *graph;
    const SondeGraphLayout *layout;
    double scale, x, y; /* the point of the graph that is in the middle */
    double drag_x, drag_y;
} Canvas;

static Canvas *canvas_of(void *widget)
{
    return g_object_get_data(widget, "sonde-canvas");
}

static const SondeSite *site_of(const Canvas *canvas, int index)
{
    return &g_array_index(canvas->graph->nodes, SondeCallGraphNode, index).site;
}

static int selected_node(const Canvas *canvas)
{
    for (int i = 0; i < (int)canvas->graph->nodes->len; i++)
        if (!g_strcmp0(site_of(canvas, i)->name, sonde_document_method(canvas->document)) &&
            !g_strcmp0(site_of(canvas, i)->signature, sonde_document_signature(canvas->document)))
            return i;
    return -1;
}

static int node_at(GtkWidget *widget, double x, double y)
{
    const Canvas *canvas = canvas_of(widget);

    x = canvas->x + (x - gtk_widget_get_allocated_width(widget) / 2.0) / canvas->scale;
    y = canvas->y + (y - gtk_widget_get_allocated_height(widget) / 2.0) / canvas->scale;
    return canvas->layout ? sonde_graph_layout_node_at(canvas->layout, x, y) : -1;
}

static double keep_in_view(double middle, double length, double shown)
{
    return length <= shown ? length / 2 : CLAMP(middle, shown / 2, length - shown / 2);
}

static double fitting_scale(GtkWidget *widget)
{
    double width, height;

    sonde_graph_layout_size(canvas_of(widget)->layout, &width, &height);
    return MIN(1, MIN(gtk_widget_get_allocated_width(widget) / width,
                      gtk_widget_get_allocated_height(widget) / height));
}

static gboolean on_draw(GtkWidget *widget, cairo_t *cr, Canvas *canvas)
{
    double shown_width = gtk_widget_get_allocated_width(widget), width;
    double shown_height = gtk_widget_get_allocated_height(widget), height;

    sonde_paint_paper(cr, widget, 1);
    cairo_paint(cr);
    if (!canvas->layout)
        return TRUE;

    if (canvas->scale == 0)
        canvas->scale = MAX(fitting_scale(widget), LEAST_READABLE_SCALE);
    sonde_graph_layout_size(canvas->layout, &width, &height);
    canvas->x = keep_in_view(canvas->x, width, shown_width / canvas->scale);
    canvas->y = keep_in_view(canvas->y, height, shown_height / canvas->scale);
    cairo_translate(cr, shown_width / 2, shown_height / 2);
    cairo_scale(cr, canvas->scale, canvas->scale);
    cairo_translate(cr, -canvas->x, -canvas->y);
    sonde_graph_layout_paint(canvas->layout, widget, cr, selected_node(canvas));
    return TRUE;
}

static void select_node(const Canvas *canvas, int index)
{
    sonde_document_select_method(canvas->document, site_of(canvas, index)->name,
                                 site_of(canvas, index)->signature);
}

static void centre_on(Canvas *canvas, int index)
{
    cairo_rectangle_t box = sonde_graph_layout_box(canvas->layout, index);

    canvas->x = box.x + box.width / 2;
    canvas->y = box.y + box.height / 2;
}

static gboolean on_press(GtkWidget *widget, GdkEventButton *event, Canvas *canvas)
{
    int index = node_at(widget, event->x, event->y);

    gtk_widget_grab_focus(widget);
    canvas->drag_x = event->x;
    canvas->drag_y = event->y;
    if (index < 0)
        return TRUE;

    select_node(canvas, index);
    if (gdk_event_triggers_context_menu((GdkEvent *)event)) {
        GtkMenu *menu = sonde_ui_menu(widget);
        sonde_action_add_method_items(menu, canvas->document);
        sonde_ui_popup(menu);
    } else if (event->type == GDK_2BUTTON_PRESS) {
        canvas->activate(canvas->data);
    }
    return TRUE;
}

static void pan(GtkWidget *widget, double right, double down)
{
    Canvas *canvas = canvas_of(widget);

    if (canvas->scale == 0)
        return;
    canvas->x += right / canvas->scale;
    canvas->y += down / canvas->scale;
    gtk_widget_queue_draw(widget);
}

static gboolean on_drag(GtkWidget *widget, GdkEventMotion *event, Canvas *canvas)
{
    if (event->state & GDK_BUTTON1_MASK)
        pan(widget, canvas->drag_x - event->x, canvas->drag_y - event->y);
    canvas->drag_x = event->x;
    canvas->drag_y = event->y;
    return FALSE;
}

static gboolean on_scroll(GtkWidget *widget, GdkEventScroll *event, Canvas *canvas)
{
    double steps = sonde_ui_wheel_steps(event);
    double right = event->x - gtk_widget_get_allocated_width(widget) / 2.0;
    double down = event->y - gtk_widget_get_allocated_height(widget) / 2.0;

    if (event->state & GDK_CONTROL_MASK) {
        pan(widget, right, down);
        canvas->scale = CLAMP(canvas->scale * pow(1.2, -steps), 0.1, 3);
        pan(widget, -right, -down);
    } else {
        bool sideways = event->state & GDK_SHIFT_MASK;
        pan(widget, sideways ? SCROLL_STEP * steps : 0, sideways ? 0 : SCROLL_STEP * steps);
    }
    return TRUE;
}

/* The arrows go through the methods from the most telling to the least. */
static gboolean on_key(GtkWidget *widget, GdkEventKey *event, Canvas *canvas)
{
    int step = (event->keyval == GDK_KEY_Down) - (event->keyval == GDK_KEY_Up);
    if (!canvas->layout || (!step && event->keyval != GDK_KEY_Return))
        return FALSE;

    int index = CLAMP(selected_node(canvas) + step, 0, (int)canvas->graph->nodes->len - 1);
    select_node(canvas, index);
    centre_on(canvas, index);
    if (!step)
        canvas->activate(canvas->data);
    return TRUE;
}

static gboolean on_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard,
                           GtkTooltip *tooltip, Canvas *canvas)
{
    int index = node_at(widget, x, y);

    if (index >= 0)
        gtk_tooltip_set_text(tooltip, site_of(canvas, index)->name);
    return index >= 0;
}

static void redraw(void *widget)
{
    gtk_widget_queue_draw(widget);
}

GtkWidget *sonde_graph_canvas_new(SondeDocument *document, void (*activate)(void *data), void *data)
{
    GtkWidget *widget =
        g_object_new(GTK_TYPE_DRAWING_AREA, "can-focus", TRUE, "has-tooltip", TRUE, nullptr);
    Canvas *canvas = g_new(Canvas, 1);

    *canvas = (Canvas){document, activate, data};
    g_object_set_data_full(G_OBJECT(widget), "sonde-canvas", canvas, g_free);
    sonde_ui_name(widget, "Call Graph");
    gtk_widget_add_events(widget, GDK_BUTTON_PRESS_MASK | GDK_POINTER_MOTION_MASK |
                                      GDK_SCROLL_MASK | GDK_SMOOTH_SCROLL_MASK);
    g_signal_connect(widget, "draw", G_CALLBACK(on_draw), canvas);
    g_signal_connect(widget, "button-press-event", G_CALLBACK(on_press), canvas);
    g_signal_connect(widget, "motion-notify-event", G_CALLBACK(on_drag), canvas);
    g_signal_connect(widget, "scroll-event", G_CALLBACK(on_scroll), canvas);
    g_signal_connect(widget, "key-press-event", G_CALLBACK(on_key), canvas);
    g_signal_connect(widget, "query-tooltip", G_CALLBACK(on_tooltip), canvas);
    sonde_document_observe(document, SONDE_CHANGE_METHOD, redraw, widget);
    return widget;
}

void sonde_graph_canvas_show(GtkWidget *widget, const SondeCallGraph *graph,
                             const SondeGraphLayout *layout)
{
    Canvas *canvas = canvas_of(widget);
    g_autoptr(GString) description = g_string_new(nullptr);

    canvas->graph = graph;
    canvas->layout = layout;
    canvas->scale = 0;
    if (layout)
        centre_on(canvas, 0);
    for (int i = 0; layout && i < (int)graph->nodes->len; i++)
        g_string_append_printf(description, "%s%s", i ? ", " : "", site_of(canvas, i)->name);
    atk_object_set_description(gtk_widget_get_accessible(widget), description->str);
    gtk_widget_queue_draw(widget);
}

void sonde_graph_canvas_fit(GtkWidget *widget)
{
    if (canvas_of(widget)->layout)
        canvas_of(widget)->scale = fitting_scale(widget);
    gtk_widget_queue_draw(widget);
}
