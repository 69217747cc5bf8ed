/* outline.h: the rows of a table that are on show, as a flat list that is also a GtkTreeModel.
 *
 * The list is flat so that replacing the table moves nothing on screen, and so that a tree may be
 * thousands of levels deep. Rows are known across tables by a hash of the keys on their path. */
#pragma once

#include <gtk/gtk.h>

#include <sonde/table.h>

/* A level shows at most this many rows. Sorting and searching reach the others. */
#define SONDE_OUTLINE_MAX_ROWS 10000

#define SONDE_TYPE_OUTLINE (sonde_outline_get_type())
G_DECLARE_FINAL_TYPE(SondeOutline, sonde_outline, SONDE, OUTLINE, GObject)

typedef struct {
    SondeRow *row;
    uint64_t key;
    unsigned depth;
    bool expanded;
} SondeLine;

struct _SondeOutline {
    GObject parent_instance;
    SondeTable *table; /* or nullptr */
    GArray *lines;     /* of SondeLine */
    size_t left_out;   /* rows past the limit */
    /* Private. */
    GHashTable *expanded;
    unsigned announced; /* the number of lines that the model's views know of */
};

SondeOutline *sonde_outline_new(void);
void sonde_outline_init_model(GtkTreeModelIface *model);

/* None of these changes the lines; sonde_outline_rebuild() does. */
void sonde_outline_set_table(SondeOutline *self, SondeTable *table);
void sonde_outline_expand(SondeOutline *self, uint64_t key, bool expanded);
void sonde_outline_expand_parents(SondeOutline *self, const SondeRow *row);
void sonde_outline_expand_subtree(SondeOutline *self, const SondeLine *top);
/* Follows the heaviest rows, or in a comparison those that changed most, if the first has that
 * share of the whole. Collapses everything else. Returns the path's last row, or nullptr. */
SondeRow *sonde_outline_expand_hot_path(SondeOutline *self, double least_share);

/* Keeps only the top rows that match `filter`, unless that is empty. */
void sonde_outline_rebuild(SondeOutline *self, const char *filter);
/* Tells the model's views of the new number of lines: row by row, or else silently for a model
 * that no view has now. */
void sonde_outline_announce(SondeOutline *self, bool by_row);

uint64_t sonde_outline_key(SondeOutline *self, const SondeRow *row);
bool sonde_outline_matches(SondeOutline *self, const SondeRow *row, const char *search);
int sonde_outline_find(SondeOutline *self, uint64_t key);                      /* or -1 */
const SondeLine *sonde_outline_line(SondeOutline *self, int index);            /* or nullptr */
const SondeLine *sonde_outline_line_at(SondeOutline *self, GtkTreeIter *iter); /* or nullptr */
/* The row after `row` from top to bottom, or nullptr at the end; the first one after nullptr. */
SondeRow *sonde_outline_next(SondeOutline *self, SondeRow *row, bool descend);
