#include "widgets/paint.h"

static GdkRGBA from_hex(uint32_t rgb)
{
    return (GdkRGBA){(rgb >> 16) / 255.0, (rgb >> 8 & 255) / 255.0, (rgb & 255) / 255.0, 1};
}

static void use_theme_colour(cairo_t *cr, GtkWidget *widget, const char *name, uint32_t fallback,
                             double alpha)
{
    GdkRGBA colour;

    if (!gtk_style_context_lookup_color(gtk_widget_get_style_context(widget), name, &colour))
        colour = from_hex(fallback);
    sonde_paint_colour(cr, colour, alpha);
}

void sonde_paint_colour(cairo_t *cr, GdkRGBA colour, double alpha)
{
    cairo_set_source_rgba(cr, colour.red, colour.green, colour.blue, alpha);
}

void sonde_paint_ink(cairo_t *cr, GtkWidget *widget, double alpha)
{
    use_theme_colour(cr, widget, "theme_fg_color", 0x2e3436, alpha);
}

void sonde_paint_accent(cairo_t *cr, GtkWidget *widget, double alpha)
{
    use_theme_colour(cr, widget, "sonde_accent_color", 0x3584e4, alpha);
}

void sonde_paint_paper(cairo_t *cr, GtkWidget *widget, double alpha)
{
    use_theme_colour(cr, widget, "theme_base_color", 0xffffff, alpha);
}

GdkRGBA sonde_series_colour(unsigned n)
{
    static const uint32_t palette[] = {0x3584e4, 0xe5892a, 0x2eb872, 0xb26ccf, 0xe0555b,
                                       0x2bb3c0, 0xc9a820, 0xa9815f, 0xe879b5, 0x8b95a1,
                                       0x5c5fc9, 0x8fc24a, 0x1d7a6e, 0x9c3d54};

    return from_hex(palette[n % G_N_ELEMENTS(palette)]);
}

GdkRGBA sonde_frame_colour(SondeFrameKind kind, const char *name)
{
    static const uint32_t hues[SONDE_N_FRAME_KINDS] = {
        [SONDE_FRAME_JAVA] = 0x8fd18a,    [SONDE_FRAME_INTERPRETED] = 0xb9e3b5,
        [SONDE_FRAME_C1] = 0xb4d98a,      [SONDE_FRAME_C2] = 0x8fd18a,
        [SONDE_FRAME_INLINED] = 0x86d3d0, [SONDE_FRAME_NATIVE] = 0xee9a94,
        [SONDE_FRAME_JVM] = 0xe3d26f,     [SONDE_FRAME_KERNEL] = 0xf2b263,
        [SONDE_FRAME_NOTE] = 0xc8cacd,
    };
    GdkRGBA colour = from_hex(hues[kind]);
    double shift = name ? (g_str_hash(name) * 2654435761u >> 24) / 255.0 * 0.12 - 0.05 : 0;

    return (GdkRGBA){MIN(colour.red + shift, 1), MIN(colour.green + shift, 1),
                     MIN(colour.blue + shift, 1), 1};
}

GdkRGBA sonde_change_colour(double change)
{
    GdkRGBA even = from_hex(0xdcdddf), full = from_hex(change > 0 ? 0xf0706a : 0x62a0ea);
    double mix = MIN(ABS(change), 1);

    return (GdkRGBA){even.red + (full.red - even.red) * mix,
                     even.green + (full.green - even.green) * mix,
                     even.blue + (full.blue - even.blue) * mix, 1};
}

void sonde_paint_rounded(cairo_t *cr, double x, double y, double width, double height,
                         double radius)
{
    radius = MIN(radius, MIN(width, height) / 2);
    cairo_new_sub_path(cr);
    cairo_arc(cr, x + width - radius, y + radius, radius, -G_PI_2, 0);
    cairo_arc(cr, x + width - radius, y + height - radius, radius, 0, G_PI_2);
    cairo_arc(cr, x + radius, y + height - radius, radius, G_PI_2, G_PI);
    cairo_arc(cr, x + radius, y + radius, radius, G_PI, 3 * G_PI_2);
    cairo_close_path(cr);
}

/* Each widget keeps one layout, which follows its font. */
static PangoLayout *small_layout(GtkWidget *widget)
{
    PangoLayout *layout = g_object_get_data(G_OBJECT(widget), "sonde-layout");

    if (!layout) {
        g_autoptr(PangoAttrList) attributes = pango_attr_list_new();

        pango_attr_list_insert(attributes, pango_attr_scale_new(0.88));
        pango_attr_list_insert(attributes, pango_attr_font_features_new("tnum"));
        layout = gtk_widget_create_pango_layout(widget, nullptr);
        pango_layout_set_attributes(layout, attributes);
        pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
        pango_layout_set_single_paragraph_mode(layout, TRUE);
        g_object_set_data_full(G_OBJECT(widget), "sonde-layout", layout, g_object_unref);
    }
    return layout;
}

double sonde_paint_text(cairo_t *cr, GtkWidget *widget, const char *text, double x, double y,
                        double align, double max_width)
{
    PangoLayout *layout = small_layout(widget);
    int width, height;

    pango_layout_set_width(layout, max_width > 0 ? max_width * PANGO_SCALE : -1);
    pango_layout_set_text(layout, text, -1);
    pango_layout_get_pixel_size(layout, &width, &height);
    if (cr) {
        cairo_move_to(cr, (int)(x - width * align), (int)(y - height / 2.0 + 0.5));
        pango_cairo_show_layout(cr, layout);
        cairo_new_path(cr);
    }
    return width;
}

void sonde_paint_name(cairo_t *cr, GtkWidget *widget, const char *text, double x, double y,
                      double max_width)
{
    pango_layout_set_ellipsize(small_layout(widget), PANGO_ELLIPSIZE_MIDDLE);
    sonde_paint_text(cr, widget, text, x, y, 0, max_width);
    pango_layout_set_ellipsize(small_layout(widget), PANGO_ELLIPSIZE_END);
}

double sonde_paint_key(cairo_t *cr, GtkWidget *widget, GdkRGBA colour, const char *text, double x,
                       double y)
{
    if (cr) {
        sonde_paint_colour(cr, colour, 1);
        sonde_paint_rounded(cr, (int)x, (int)y - 4, 9, 9, 2);
        cairo_fill(cr);
        sonde_paint_ink(cr, widget, 0.8);
    }
    return 14 + sonde_paint_text(cr, widget, text, x + 14, y, 0, 0) + 12;
}

void sonde_paint_focus(cairo_t *cr, GtkWidget *widget)
{
    if (gtk_widget_has_visible_focus(widget))
        gtk_render_focus(gtk_widget_get_style_context(widget), cr, 0, 0,
                         gtk_widget_get_allocated_width(widget),
                         gtk_widget_get_allocated_height(widget));
}
