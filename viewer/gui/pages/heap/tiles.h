/* tiles.h: the visible part of the dominator tree, as nested rectangles whose areas are sizes. */
#pragma once

#include <sonde/view.h>

#define SONDE_TILE_TITLE 17 /* the height of the label above a tile's children */

typedef struct {
    double x, y, width, height;
} SondeArea;

typedef struct {
    char *label;
    unsigned class_hash;
    int64_t id, bytes;
    unsigned first_child, n_children; /* heaviest first */
    SondeArea area;                   /* empty where there is no room for it */
} SondeTile;

/* A SondeFeedShape. Returns an array of SondeTile, parents first, whose first stands for the whole
 * table. */
void *sonde_tiles_from_table(SondeTable *table, const SondeQuery *query, GCancellable *cancel,
                             GError **error);

void sonde_tiles_lay_out(GArray *tiles, double width, double height);

/* The innermost one there, or nullptr. */
const SondeTile *sonde_tiles_at(const GArray *tiles, double x, double y);
