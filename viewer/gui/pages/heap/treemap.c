/* treemap.c: the biggest objects as nested rectangles, coloured by class. */
#include <math.h>

#include "pages/heap/heap-pages.h"
#include "pages/heap/tiles.h"
#include "widgets/names.h"
#include "widgets/pager.h"
#include "widgets/paint.h"
#include "widgets/progress.h"
#include "widgets/ui.h"

#define MOST_SIBLINGS "1000"
#define LEAST_LABEL_WIDTH 40

typedef struct {
    GtkWidget *canvas, *pane, *back, *progress;
    SondeFeed *feed;
    GArray *tiles; /* the feed's */
    char *message;
    GPtrArray *zooms; /* ids, as texts */
    const SondeTile *selected;
} Treemap;

static Treemap *treemap_of(void *canvas)
{
    return g_object_get_data(canvas, "treemap");
}

static char *describe(const SondeTile *tile)
{
    g_autofree char *size =
        sonde_cell_format(SONDE_COLUMN_BYTES, (SondeCell){.number = tile->bytes});

    return g_strdup_printf("%s  %s", size, tile->label);
}

/* Tiles are narrow, so the name comes first and has no packages. */
static char *caption_of(const SondeTile *tile)
{
    g_autofree char *size = sonde_value_format(SONDE_COLUMN_BYTES, (double)tile->bytes);
    GString *text = g_string_new(tile->label);
    size_t length;

    for (const char *at; (at = sonde_name_find_package(text->str, &length));)
        g_string_erase(text, at - text->str, (gssize)length);
    g_string_append_printf(text, "  %s", size);
    return g_string_free(text, FALSE);
}

static void outline(cairo_t *cr, SondeArea area, double inset)
{
    const double left = round(area.x), top = round(area.y);

    cairo_rectangle(cr, left + inset, top + inset, round(area.x + area.width) - left - 2 * inset,
                    round(area.y + area.height) - top - 2 * inset);
}

static void draw_tile(GtkWidget *canvas, cairo_t *cr, const SondeTile *tile)
{
    const SondeArea area = tile->area;
    GdkRGBA colour = {.alpha = 1};

    gtk_hsv_to_rgb(tile->class_hash * 2654435761u / 4294967296.0, 0.3, 0.93, &colour.red,
                   &colour.green, &colour.blue);
    outline(cr, area, 0.5);
    gdk_cairo_set_source_rgba(cr, &colour);
    cairo_fill_preserve(cr);
    cairo_set_source_rgba(cr, 0, 0, 0, 0.3);
    cairo_stroke(cr);
    if (area.width < LEAST_LABEL_WIDTH || area.height < SONDE_TILE_TITLE)
        return;

    g_autofree char *text = caption_of(tile);
    cairo_set_source_rgb(cr, 0.12, 0.12, 0.12);
    sonde_paint_text(cr, canvas, text, area.x + 4, area.y + SONDE_TILE_TITLE / 2.0, 0,
                     area.width - 8);
}

static gboolean on_draw(GtkWidget *canvas, cairo_t *cr, Treemap *map)
{
    const double width = gtk_widget_get_allocated_width(canvas);
    const double height = gtk_widget_get_allocated_height(canvas);

    sonde_paint_paper(cr, canvas, 1);
    cairo_paint(cr);
    if (map->message) {
        sonde_paint_ink(cr, canvas, 0.6);
        sonde_paint_text(cr, canvas, map->message, width / 2, height / 2, 0.5, width);
    }
    if (!map->tiles)
        return TRUE;

    sonde_tiles_lay_out(map->tiles, width, height);
    cairo_set_line_width(cr, 1);
    for (unsigned i = 1; i < map->tiles->len; i++)
        if (g_array_index(map->tiles, SondeTile, i).area.width > 0)
            draw_tile(canvas, cr, &g_array_index(map->tiles, SondeTile, i));
    if (map->selected) {
        outline(cr, map->selected->area, 1);
        cairo_set_line_width(cr, 2);
        sonde_paint_accent(cr, canvas, 1);
        cairo_stroke(cr);
    }
    return TRUE;
}

static char *id_of(const SondeTile *tile)
{
    return g_strdup_printf("0x%" G_GINT64_MODIFIER "x", tile->id);
}

static void select_tile(Treemap *map, const SondeTile *tile)
{
    g_autofree char *id = tile ? id_of(tile) : nullptr;

    map->selected = tile;
    if (tile)
        sonde_heap_pane_show(map->pane, "object", id, tile->label);
}

static void on_tiles(void *canvas, void *result, const GError *error)
{
    Treemap *map = treemap_of(canvas);
    const bool is_empty = !result || ((GArray *)result)->len < 2;

    map->tiles = result;
    select_tile(map, is_empty ? nullptr : &g_array_index(map->tiles, SondeTile, 1));
    g_free(map->message);
    map->message = error      ? g_utf8_make_valid(error->message, -1)
                   : is_empty ? g_strdup("No object in this scope is large enough to draw.")
                              : nullptr;

    g_autofree char *largest =
        is_empty ? nullptr : describe(&g_array_index(map->tiles, SondeTile, 1));
    g_autofree char *text = g_strconcat("Largest: ", largest, nullptr);
    atk_object_set_description(gtk_widget_get_accessible(canvas), is_empty ? map->message : text);
    gtk_widget_queue_draw(canvas);
    sonde_ui_refresh_tooltip(canvas);
}

static void on_busy(void *canvas, const char *stage, double fraction)
{
    sonde_progress_bar_update(treemap_of(canvas)->progress, stage, fraction);
}

static void apply_zoom(Treemap *map)
{
    sonde_feed_set(map->feed, "object",
                   map->zooms->len ? map->zooms->pdata[map->zooms->len - 1] : nullptr);
    gtk_widget_set_sensitive(map->back, map->zooms->len > 0);
}

static void zoom_out(Treemap *map)
{
    if (map->zooms->len)
        g_ptr_array_set_size(map->zooms, (int)map->zooms->len - 1);
    apply_zoom(map);
}

static gboolean on_press(GtkWidget *canvas, GdkEventButton *event, Treemap *map)
{
    const SondeTile *tile = sonde_tiles_at(map->tiles, event->x, event->y);
    if (!tile || event->button != GDK_BUTTON_PRIMARY)
        return FALSE;

    select_tile(map, tile);
    if (event->type == GDK_2BUTTON_PRESS) {
        g_ptr_array_add(map->zooms, id_of(tile));
        apply_zoom(map);
    }
    gtk_widget_queue_draw(canvas);
    return TRUE;
}

static gboolean on_tooltip(GtkWidget *canvas, int x, int y, gboolean by_key, GtkTooltip *tooltip,
                           Treemap *map)
{
    const SondeTile *tile = sonde_tiles_at(map->tiles, x, y);
    g_autofree char *text = tile ? describe(tile) : nullptr;

    gtk_tooltip_set_text(tooltip, text);
    return tile != nullptr;
}

static void free_treemap(void *data)
{
    Treemap *map = data;

    g_ptr_array_unref(map->zooms);
    g_free(map->message);
    g_free(map);
}

static GtkWidget *create_toolbar(Treemap *map)
{
    GtkWidget *toolbar = sonde_ui_toolbar();

    map->back = sonde_ui_icon_button("go-up-symbolic", "Zoom Out of the Object");
    g_signal_connect_swapped(map->back, "clicked", G_CALLBACK(zoom_out), map);
    gtk_container_add(GTK_CONTAINER(toolbar), map->back);
    gtk_container_add(GTK_CONTAINER(toolbar),
                      sonde_ui_label("Each object encloses those that it keeps alive. Bare room is "
                                     "itself and smaller objects. Double-click to zoom in.",
                                     "dim-label"));
    return toolbar;
}

static GtkWidget *create(SondeDocument *document)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    GtkWidget *canvas = g_object_new(GTK_TYPE_DRAWING_AREA, "has-tooltip", TRUE, nullptr);
    Treemap *map = g_new(Treemap, 1);

    *map = (Treemap){canvas, sonde_heap_pane_new(document),
                     .progress = sonde_progress_bar_new(nullptr),
                     .feed = sonde_feed_new(document, "dominators", on_tiles, canvas),
                     .zooms = g_ptr_array_new_with_free_func(g_free)};
    g_object_set_data_full(G_OBJECT(canvas), "treemap", map, free_treemap);
    sonde_feed_set_shape(map->feed, sonde_tiles_from_table, (GDestroyNotify)g_array_unref);
    sonde_feed_follow(map->feed, SONDE_CHANGE_OPTIONS);
    sonde_feed_set(map->feed, "page", MOST_SIBLINGS);
    sonde_feed_on_busy(map->feed, on_busy);

    sonde_ui_name(canvas, "Treemap");
    gtk_widget_add_events(canvas, GDK_BUTTON_PRESS_MASK);
    g_signal_connect(canvas, "draw", G_CALLBACK(on_draw), map);
    g_signal_connect(canvas, "button-press-event", G_CALLBACK(on_press), map);
    g_signal_connect(canvas, "query-tooltip", G_CALLBACK(on_tooltip), map);
    gtk_container_add(GTK_CONTAINER(box), create_toolbar(map));
    gtk_box_pack_start(GTK_BOX(box), canvas, TRUE, TRUE, 0);
    gtk_container_add(GTK_CONTAINER(box), map->progress);
    apply_zoom(map);
    return sonde_ui_split(GTK_ORIENTATION_VERTICAL, box, map->pane, 0.62);
}

const SondePage sonde_treemap_page = {"treemap", "Treemap", create, sonde_document_has_heap};
