#include "pages/call-graph/layout.h"

#include <graphviz/gvc.h>
#include <math.h>

#include "widgets/paint.h"

#define MARGIN 12
#define POINTS_PER_INCH 72

struct SondeGraphLayout {
    Agraph_t *graph;
};

static GVC_t *graphviz(void)
{
    static GVC_t *context;

    if (!context) {
        agseterr(AGMAX);
        context = gvContext();
    }
    return context;
}

SondeGraphLayout *sonde_graph_layout_new(const SondeCallGraph *graph, GError **error)
{
    GVC_t *context = graphviz();
    g_autofree char *dot = sonde_call_graph_dot(graph);
    Agraph_t *read = agmemread(dot);

    if (read && gvLayout(context, read, "dot") == 0)
        return g_memdup2(&(SondeGraphLayout){read}, sizeof(SondeGraphLayout));
    if (read)
        agclose(read);
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                "Graphviz could not lay the graph out. Check that its plug-in “dot” is installed.");
    return nullptr;
}

void sonde_graph_layout_free(SondeGraphLayout *layout)
{
    if (!layout)
        return;
    gvFreeLayout(graphviz(), layout->graph);
    agclose(layout->graph);
    g_free(layout);
}

void sonde_graph_layout_size(const SondeGraphLayout *layout, double *width, double *height)
{
    *width = GD_bb(layout->graph).UR.x + 2 * MARGIN;
    *height = GD_bb(layout->graph).UR.y + 2 * MARGIN;
}

/* Graphviz's y axis points up. */
static pointf place(const SondeGraphLayout *layout, pointf point)
{
    return (pointf){MARGIN + point.x, MARGIN + GD_bb(layout->graph).UR.y - point.y};
}

static cairo_rectangle_t box_of(const SondeGraphLayout *layout, Agnode_t *node)
{
    pointf centre = place(layout, ND_coord(node));
    double width = ND_width(node) * POINTS_PER_INCH, height = ND_height(node) * POINTS_PER_INCH;

    return (cairo_rectangle_t){centre.x - width / 2, centre.y - height / 2, width, height};
}

static int index_of(Agnode_t *node)
{
    return (int)g_ascii_strtoll(agnameof(node), nullptr, 10);
}

static double pen_of(void *object)
{
    return g_ascii_strtod(agget(object, "penwidth"), nullptr);
}

/* The lines come as Graphviz has split and unescaped them. */
static void paint_label(cairo_t *cr, const textlabel_t *label, pointf centre)
{
    g_autoptr(PangoLayout) text = pango_cairo_create_layout(cr);
    g_autoptr(PangoFontDescription) font = pango_font_description_from_string(label->fontname);
    double line_height = label->dimen.y / (double)label->u.txt.nspans;

    pango_font_description_set_absolute_size(font, label->fontsize * PANGO_SCALE);
    pango_layout_set_font_description(text, font);
    for (int i = 0; i < (int)label->u.txt.nspans; i++) {
        int width, height;
        pango_layout_set_text(text, label->u.txt.span[i].str, -1);
        pango_layout_get_pixel_size(text, &width, &height);
        cairo_move_to(cr, centre.x - width / 2.0,
                      centre.y - label->dimen.y / 2 + (i + 0.5) * line_height - height / 2.0);
        pango_cairo_show_layout(cr, text);
    }
    cairo_new_path(cr);
}

static void paint_arrow(cairo_t *cr, pointf base, pointf tip, double pen)
{
    double angle = atan2(tip.y - base.y, tip.x - base.x), half = 2.5 + pen / 2;

    cairo_move_to(cr, tip.x, tip.y);
    cairo_line_to(cr, base.x - half * sin(angle), base.y + half * cos(angle));
    cairo_line_to(cr, base.x + half * sin(angle), base.y - half * cos(angle));
    cairo_fill(cr);
}

static void paint_edge(const SondeGraphLayout *layout, GtkWidget *widget, cairo_t *cr,
                       Agedge_t *edge)
{
    if (!ED_spl(edge))
        return;

    const bezier *curve = ED_spl(edge)->list;
    pointf at = place(layout, curve->list[0]);
    sonde_paint_ink(cr, widget, 0.45);
    cairo_set_line_width(cr, pen_of(edge));
    cairo_set_dash(cr, (double[]){5, 3}, g_str_equal(agget(edge, "style"), "dashed") ? 2 : 0, 0);
    cairo_move_to(cr, at.x, at.y);
    for (int i = 1; i + 2 < (int)curve->size; i += 3) {
        pointf first = place(layout, curve->list[i]), second = place(layout, curve->list[i + 1]);
        at = place(layout, curve->list[i + 2]);
        cairo_curve_to(cr, first.x, first.y, second.x, second.y, at.x, at.y);
    }
    cairo_stroke(cr);
    cairo_set_dash(cr, nullptr, 0, 0);
    if (curve->eflag)
        paint_arrow(cr, at, place(layout, curve->ep), pen_of(edge));

    sonde_paint_ink(cr, widget, 0.8);
    if (ED_label(edge))
        paint_label(cr, ED_label(edge), place(layout, ED_label(edge)->pos));
}

static void paint_node(const SondeGraphLayout *layout, GtkWidget *widget, cairo_t *cr,
                       Agnode_t *node, bool is_selected)
{
    cairo_rectangle_t box = box_of(layout, node);
    GdkRGBA fill = {1, 1, 1, 1};

    gdk_rgba_parse(&fill, agget(node, "fillcolor"));
    sonde_paint_rounded(cr, box.x, box.y, box.width, box.height, 5);
    gdk_cairo_set_source_rgba(cr, &fill);
    cairo_fill_preserve(cr);
    if (is_selected)
        sonde_paint_accent(cr, widget, 1);
    else
        sonde_paint_ink(cr, widget, 0.4);
    cairo_set_line_width(cr, is_selected ? 3 : pen_of(node));
    cairo_stroke(cr);
    cairo_set_source_rgb(cr, 0.12, 0.12, 0.12);
    paint_label(cr, ND_label(node), place(layout, ND_coord(node)));
}

#define EACH_NODE(node, layout)                                                                    \
    for (Agnode_t *node = agfstnode((layout)->graph); /* NOLINT(bugprone-macro-parentheses) */     \
         (node); (node) = agnxtnode((layout)->graph, node))

void sonde_graph_layout_paint(const SondeGraphLayout *layout, GtkWidget *widget, cairo_t *cr,
                              int selected)
{
    EACH_NODE(node, layout)
    for (Agedge_t *edge = agfstout(layout->graph, node); edge; edge = agnxtout(layout->graph, edge))
        paint_edge(layout, widget, cr, edge);
    EACH_NODE(node, layout)
    paint_node(layout, widget, cr, node, index_of(node) == selected);
}

int sonde_graph_layout_node_at(const SondeGraphLayout *layout, double x, double y)
{
    EACH_NODE(node, layout)
    {
        cairo_rectangle_t box = box_of(layout, node);
        if (x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height)
            return index_of(node);
    }
    return -1;
}

cairo_rectangle_t sonde_graph_layout_box(const SondeGraphLayout *layout, int index)
{
    EACH_NODE(node, layout)
    if (index_of(node) == index)
        return box_of(layout, node);
    return (cairo_rectangle_t){};
}

GBytes *sonde_graph_layout_svg(SondeGraphLayout *layout, GError **error)
{
    char *data = nullptr;
    size_t size = 0;
    FILE *stream = open_memstream(&data, &size);
    bool failed = !stream || gvRender(graphviz(), layout->graph, "svg", stream);

    if ((stream && fclose(stream)) || failed) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, "Graphviz could not write SVG.");
        free(data);
        return nullptr;
    }
    return g_bytes_new_with_free_func(data, size, free, data);
}
