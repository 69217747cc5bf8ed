/* draw.c: the flame graph's boxes, legend and texts. */
#include <math.h>

#include "widgets/flame/private.h"
#include "widgets/names.h"
#include "widgets/paint.h"

enum {
    MIN_LABELLED = 26
};

static const char *const kind_titles[SONDE_N_FRAME_KINDS] = {
    "Java",   "Interpreted", "Compiled by C1", "Compiled by C2", "Inlined",
    "Native", "JVM",         "Kernel"};

/* Pixels for each unit of weight. */
static double scale_of(SondeFlameGraph *self, double width)
{
    return (width - 2 * SONDE_FLAME_MARGIN) / MAX(sonde_box(self->boxes, self->zoom)->weight, 1);
}

static GdkRGBA colour_of(const SondeBoxes *boxes, uint32_t index)
{
    const SondeBox *box = sonde_box(boxes, index);
    double larger = MAX(box->weight, (double)box->weight - box->change);

    if (boxes->is_comparison)
        return sonde_change_colour(larger > 0 ? 1.5 * box->change / larger : 0);
    return sonde_frame_colour(box->kind, sonde_box_name(boxes, index)->text);
}

/* A narrow box has only the method's own name. */
static void paint_label(SondeFlameGraph *self, cairo_t *cr, uint32_t index, double x, double y,
                        double width)
{
    const SondeBoxName *name = sonde_box_name(self->boxes, index);
    const char *text =
        name->is_method ? sonde_name_without_package(name->text, SONDE_COLUMN_METHOD) : name->text;
    const char *dot = strrchr(text, '.');

    if (dot && text != name->text && strlen(text) * 6.5 > width)
        text = dot + 1;
    sonde_paint_text(cr, self->area, text, x + 3, y + (SONDE_FLAME_ROW - 1) / 2.0, 0, width - 5);
}

/* A method that was selected elsewhere is marked wherever it is. */
static bool is_marked(SondeFlameGraph *self, uint32_t index)
{
    const SondeBoxName *name = sonde_box_name(self->boxes, index);

    if (self->selected)
        return index == self->selected;
    return name->is_method && g_strcmp0(name->text, sonde_document_method(self->document)) == 0;
}

static void paint_box(SondeFlameGraph *self, cairo_t *cr, uint32_t index, double left, double right)
{
    const SondeBox *box = sonde_box(self->boxes, index);
    double x = round(left), y = SONDE_FLAME_MARGIN + box->depth * SONDE_FLAME_ROW;
    double width = MAX(round(right) - x - 1, 1);
    bool is_dim = index < self->zoom || (self->matches && !self->matches[box->name]);

    sonde_paint_colour(cr, colour_of(self->boxes, index), is_dim ? 0.25 : 1);
    cairo_rectangle(cr, x, y, width, SONDE_FLAME_ROW - 1);
    cairo_fill(cr);
    if (width >= MIN_LABELLED) {
        if (is_dim)
            sonde_paint_ink(cr, self->area, 0.65);
        else
            cairo_set_source_rgb(cr, 0.118, 0.118, 0.118);
        paint_label(self, cr, index, x, y, width);
    }
    if (is_marked(self, index)) {
        sonde_paint_accent(cr, self->area, 1);
        cairo_set_line_width(cr, 2);
        cairo_rectangle(cr, x + 1, y + 1, MAX(width - 2, 0), SONDE_FLAME_ROW - 3);
        cairo_stroke(cr);
    }
}

void sonde_flame_paint(SondeFlameGraph *self, cairo_t *cr, double width, double top, double height)
{
    sonde_paint_paper(cr, self->area, 1);
    cairo_rectangle(cr, 0, 0, width, height);
    cairo_fill(cr);
    if (!self->boxes)
        return;

    const SondeBox *zoom = sonde_box(self->boxes, self->zoom);
    double scale = scale_of(self, width);
    int first = (top - SONDE_FLAME_MARGIN) / SONDE_FLAME_ROW,
        last = (top + height) / SONDE_FLAME_ROW;

    cairo_save(cr);
    cairo_translate(cr, 0, -round(top));
    for (uint32_t i = self->zoom; i;) {
        i = sonde_box(self->boxes, i)->parent;
        if (sonde_box(self->boxes, i)->depth >= first && sonde_box(self->boxes, i)->depth <= last)
            paint_box(self, cr, i, SONDE_FLAME_MARGIN, width - SONDE_FLAME_MARGIN);
    }
    for (uint32_t i = self->zoom; i < zoom->end;) {
        const SondeBox *box = sonde_box(self->boxes, i);
        double x = SONDE_FLAME_MARGIN + (box->start - zoom->start) * scale;
        bool shows = box->weight * scale >= 1 && box->depth <= last;

        if (shows && box->depth >= first)
            paint_box(self, cr, i, x, x + box->weight * scale);
        i = shows ? i + 1 : box->end;
    }
    cairo_restore(cr);
}

int sonde_flame_height(SondeFlameGraph *self, double width)
{
    double scale = scale_of(self, width);
    int deepest = 0;

    for (uint32_t i = self->zoom; i < sonde_box(self->boxes, self->zoom)->end;) {
        const SondeBox *box = sonde_box(self->boxes, i);
        bool shows = box->weight * scale >= 1;

        deepest = MAX(deepest, shows ? box->depth : 0);
        i = shows ? i + 1 : box->end;
    }
    return (deepest + 1) * SONDE_FLAME_ROW + 2 * SONDE_FLAME_MARGIN;
}

int64_t sonde_flame_box_at(SondeFlameGraph *self, double x, double y)
{
    if (!self->boxes)
        return -1;

    const SondeBox *zoom = sonde_box(self->boxes, self->zoom);
    int depth = (y + gtk_adjustment_get_value(self->scroll) - SONDE_FLAME_MARGIN) / SONDE_FLAME_ROW;
    double offset =
        (x - SONDE_FLAME_MARGIN) / scale_of(self, gtk_widget_get_allocated_width(self->area));

    if (offset < 0 || offset >= zoom->weight)
        return -1;

    uint32_t index = depth > 0 ? sonde_boxes_at(self->boxes, depth, zoom->start + offset) : 0;
    return index || depth <= 0 ? (int64_t)index : -1;
}

static char *format_weight(const SondeBoxes *boxes, int64_t weight)
{
    g_autofree char *amount = sonde_value_format(boxes->unit, weight);

    return g_strdup_printf("%s (%.1f%%)", amount, 100.0 * weight / MAX(boxes->total, 1));
}

char *sonde_flame_describe(SondeFlameGraph *self, uint32_t index)
{
    const SondeBox *box = sonde_box(self->boxes, index);
    g_autofree char *weight = format_weight(self->boxes, box->weight);
    GString *text = g_string_new(sonde_box_name(self->boxes, index)->text);

    g_string_append_printf(text, "\n%s", weight);
    if (self->boxes->is_comparison) {
        g_autofree char *before =
            sonde_value_format(self->boxes->unit, (double)box->weight - box->change);
        g_autofree char *change = sonde_value_format(self->boxes->unit, fabs((double)box->change));

        g_string_append_printf(text, "\n%s %s, from %s", box->change < 0 ? "Down" : "Up", change,
                               before);
    } else if (kind_titles[box->kind]) {
        g_string_append_printf(text, "\n%s", kind_titles[box->kind]);
    }
    return g_string_free(text, FALSE);
}

char *sonde_flame_status(SondeFlameGraph *self)
{
    g_autofree char *matched = format_weight(self->boxes, self->boxes->matched);

    if (self->matches && g_strcmp0(self->boxes->search, sonde_document_search(self->document)) != 0)
        return g_strdup("Searching…");
    if (self->matches)
        return g_strconcat("Matched: ", matched, nullptr);
    return g_strdup(self->zoom ? "Click a frame above to zoom out" : "Double-click to zoom in");
}

void sonde_flame_paint_legend(SondeFlameGraph *self, cairo_t *cr, double width)
{
    /* The three ways to run Java are shades of one hue. */
    const unsigned java = (1u << SONDE_FRAME_INLINED) - 1;
    double x = SONDE_FLAME_MARGIN + 2, y = SONDE_FLAME_LEGEND / 2.0;

    sonde_paint_paper(cr, self->area, 1);
    cairo_rectangle(cr, 0, 0, width, SONDE_FLAME_LEGEND);
    cairo_fill(cr);
    if (self->boxes->is_comparison) {
        x += sonde_paint_key(cr, self->area, sonde_change_colour(1), "Grew", x, y);
        x += sonde_paint_key(cr, self->area, sonde_change_colour(0), "Unchanged", x, y);
        sonde_paint_key(cr, self->area, sonde_change_colour(-1), "Shrank", x, y);
        return;
    }
    for (int kind = 0; kind < SONDE_FRAME_NOTE; kind = kind ? kind + 1 : SONDE_FRAME_INLINED)
        if (self->boxes->kinds & (kind ? 1u << kind : java))
            x += sonde_paint_key(cr, self->area, sonde_frame_colour(kind, nullptr),
                                 kind_titles[kind], x, y);
}
