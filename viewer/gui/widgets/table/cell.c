#include "widgets/table/cell.h"

#include <math.h>

#include "widgets/paint.h"

G_DEFINE_TYPE(SondeCellRenderer, sonde_cell_renderer, GTK_TYPE_CELL_RENDERER_TEXT)

static void use_text_colour(cairo_t *cr, GtkWidget *widget, double alpha)
{
    GtkStyleContext *style = gtk_widget_get_style_context(widget);
    GdkRGBA colour;

    gtk_style_context_get_color(style, gtk_style_context_get_state(style), &colour);
    sonde_paint_colour(cr, colour, alpha);
}

static void draw_arrow(cairo_t *cr, GtkWidget *widget, double x, double y, SondeArrow arrow)
{
    cairo_save(cr);
    cairo_translate(cr, x, y);
    cairo_rotate(cr, arrow == SONDE_ARROW_OPEN ? G_PI_2 : 0);
    cairo_move_to(cr, -2, -4);
    cairo_line_to(cr, 3, 0);
    cairo_line_to(cr, -2, 4);
    use_text_colour(cr, widget, 0.7);
    cairo_fill(cr);
    cairo_restore(cr);
}

/* The bar is pale and the label of one colour: a digit in two colours reads as another. */
static void draw_bar(cairo_t *cr, GtkWidget *widget, const GdkRectangle *area, double fraction,
                     bool selected)
{
    double width = SONDE_CELL_BAR - 6, height = area->height - 4;
    double x = area->x + area->width - width - 3, y = area->y + 2;
    g_autofree char *label = g_strdup_printf("%.1f%%", 100 * fraction);

    cairo_save(cr);
    sonde_paint_rounded(cr, x, y, width, height, 3);
    cairo_clip(cr);
    use_text_colour(cr, widget, 0.07);
    cairo_paint(cr);

    if (selected)
        use_text_colour(cr, widget, 0.25);
    else
        sonde_paint_accent(cr, widget, 0.4);
    cairo_rectangle(cr, x, y, round(width * CLAMP(fraction, 0, 1)), height);
    cairo_fill(cr);
    use_text_colour(cr, widget, 1);
    sonde_paint_text(cr, widget, label, x + width - 4, y + height / 2, 1, 0);
    cairo_restore(cr);
}

static void render(GtkCellRenderer *renderer, cairo_t *cr, GtkWidget *widget,
                   const GdkRectangle *background, const GdkRectangle *area,
                   GtkCellRendererState state)
{
    SondeCellRenderer *self = SONDE_CELL_RENDERER(renderer);
    GdkRectangle text = *area;

    text.x += self->indent;
    text.width -= self->indent + (self->has_bar ? SONDE_CELL_BAR : 0);
    if (self->arrow != SONDE_ARROW_NONE && self->indent < area->width)
        draw_arrow(cr, widget, text.x - SONDE_CELL_ARROW / 2.0 + 3, area->y + area->height / 2.0,
                   self->arrow);
    if (self->has_key)
        sonde_paint_key(cr, widget, self->key, "", area->x + 6, area->y + area->height / 2.0);
    if (self->has_bar && !isnan(self->fraction))
        draw_bar(cr, widget, area, self->fraction, state & GTK_CELL_RENDERER_SELECTED);
    if (text.width > 0)
        GTK_CELL_RENDERER_CLASS(sonde_cell_renderer_parent_class)
            ->render(renderer, cr, widget, background, &text, state);
}

static void sonde_cell_renderer_class_init(SondeCellRendererClass *klass)
{
    GTK_CELL_RENDERER_CLASS(klass)->render = render;
}

static void sonde_cell_renderer_init(SondeCellRenderer *self)
{
    g_object_set(self, "ellipsize", PANGO_ELLIPSIZE_END, "single-paragraph-mode", TRUE, "xpad", 5,
                 "ypad", 2, nullptr);
}
