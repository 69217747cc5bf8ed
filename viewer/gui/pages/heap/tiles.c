/* tiles.c: the layout is the squarified one of Bruls, Huizing and van Wijk. */
#include "pages/heap/tiles.h"

#define SMALLEST_SHARE 4000 /* a tile has at least one part in so many */
#define MOST_DEPTH 12
#define BORDER 2

static void clear_tile(void *tile)
{
    g_free(((SondeTile *)tile)->label);
}

typedef struct {
    SondeRow *row;
    unsigned depth;
} Origin;

void *sonde_tiles_from_table(SondeTable *table, const SondeQuery *query, GCancellable *cancel,
                             GError **error)
{
    const int class = sonde_table_find_column(table, "class"),
              id = sonde_table_find_column(table, "id");
    const int retained = sonde_table_find_column(table, "retained_bytes");
    const bool is_zoomed = sonde_table_count(table, nullptr) == 1;
    const int64_t total = is_zoomed ? sonde_table_row(table, nullptr, 0)->cells[retained].number
                                    : sonde_table_total(table, retained);
    GArray *tiles = g_array_new(FALSE, FALSE, sizeof(SondeTile));
    g_autoptr(GArray) origins = g_array_new(FALSE, FALSE, sizeof(Origin));

    g_array_set_clear_func(tiles, clear_tile);
    g_array_append_vals(tiles, &(SondeTile){.bytes = total}, 1);
    g_array_append_vals(origins, &(Origin){}, 1);
    for (unsigned i = 0; i < tiles->len && !g_cancellable_is_cancelled(cancel); i++) {
        const Origin origin = g_array_index(origins, Origin, i);
        const unsigned first = tiles->len;
        SondeRow *row;
        for (unsigned k = 0;
             origin.depth < MOST_DEPTH && (row = sonde_table_row(table, origin.row, k)) &&
             row->cells[retained].number > total / SMALLEST_SHARE;
             k++) {
            const SondeTile tile = {g_strdup(row->cells[0].text),
                                    g_str_hash(row->cells[class].text), row->cells[id].number,
                                    row->cells[retained].number};
            g_array_append_val(tiles, tile);
            g_array_append_vals(origins, &(Origin){row, origin.depth + 1}, 1);
        }
        g_array_index(tiles, SondeTile, i).first_child = first;
        g_array_index(tiles, SondeTile, i).n_children = tiles->len - first;
    }
    return tiles;
}

/* How far from square the worst tile of a strip along `side` would be. */
static double skew(double side, double sum, double largest, double smallest)
{
    const double thickness = sum / side;

    return MAX(largest / (thickness * thickness), thickness * thickness / smallest);
}

/* Places the first tiles along the room's shorter side, takes that from it, and returns how many.
 */
static unsigned place_strip(SondeTile *tiles, unsigned n, double scale, SondeArea *room)
{
    const bool is_upright = room->width >= room->height;
    const double side = MIN(room->width, room->height), largest = (double)tiles[0].bytes * scale;
    double sum = largest, worst = skew(side, sum, largest, largest), along = 0;
    unsigned count = 1;

    for (; count < n; count++) {
        const double area = (double)tiles[count].bytes * scale;
        if (skew(side, sum + area, largest, area) > worst)
            break;
        worst = skew(side, sum += area, largest, area);
    }
    const double thickness = sum / side;
    for (unsigned i = 0; i < count; i++) {
        const double length = (double)tiles[i].bytes * scale / thickness;
        tiles[i].area = is_upright ? (SondeArea){room->x, room->y + along, thickness, length}
                                   : (SondeArea){room->x + along, room->y, length, thickness};
        along += length;
    }
    *(is_upright ? &room->x : &room->y) += thickness;
    *(is_upright ? &room->width : &room->height) -= thickness;
    return count;
}

void sonde_tiles_lay_out(GArray *tiles, double width, double height)
{
    SondeTile *all = &g_array_index(tiles, SondeTile, 0);

    for (unsigned i = 0; i < tiles->len; i++)
        all[i].area = (SondeArea){};
    for (unsigned i = 0; i < tiles->len; i++) {
        const SondeArea outer = all[i].area;
        SondeArea room =
            !i ? (SondeArea){0, 0, width, height}
               : (SondeArea){outer.x + BORDER, outer.y + SONDE_TILE_TITLE, outer.width - 2 * BORDER,
                             outer.height - SONDE_TILE_TITLE - BORDER};
        const double scale = room.width * room.height / (double)MAX(all[i].bytes, 1);
        for (unsigned done = 0; done < all[i].n_children && room.width >= 2 && room.height >= 2;)
            done += place_strip(all + all[i].first_child + done, all[i].n_children - done, scale,
                                &room);
    }
}

const SondeTile *sonde_tiles_at(const GArray *tiles, double x, double y)
{
    for (unsigned i = tiles ? tiles->len : 0; i-- > 0;) {
        const SondeTile *tile = &g_array_index(tiles, SondeTile, i);
        if (x >= tile->area.x && x < tile->area.x + tile->area.width && y >= tile->area.y &&
            y < tile->area.y + tile->area.height)
            return tile;
    }
    return nullptr;
}
