/* private.h: what the table view's own files share. */
#pragma once

#include "widgets/table-view.h"
#include "widgets/table/outline.h"

struct _SondeTableView {
    GtkBox parent_instance;

    SondeDocument *document; /* or nullptr */
    SondeFeed *feed;         /* or nullptr */
    unsigned flags;
    SondeOutline *outline;

    GtkStack *stack;
    GtkTreeView *rows;
    GtkWidget *empty, *clear, *footer, *progress;

    char **wanted_columns; /* or nullptr */
    char *layout;          /* the names of the columns that `rows` has */
    int tree_column;       /* the table's column that is indented, or -1 */
    unsigned hidden_depth; /* levels of indent that are left out, so that deep rows stay legible */
    int fitted_width;      /* for which the columns were last fitted */
    int source_measure;    /* or -1 */
    char *sort_column;     /* the user's choice, or nullptr */
    bool sort_descending, sort_by_size;

    const char *key_column; /* or nullptr */
    SondeColourFinder find_key;

    GArray *selection; /* of keys; kept while their rows are missing */
    bool is_updating, was_touched;

    uint64_t scroll_key; /* the row to bring into view, after so many frames */
    int scroll_delay;

    guint search_source;
    SondeRow *search_at;
    bool search_wrapped;
};

/* table-view.c */
const char *sonde_table_view_search(SondeTableView *self);
void sonde_table_view_rebuild(SondeTableView *self);
void sonde_table_view_sort_by(SondeTableView *self, unsigned index);
int sonde_table_view_cursor(SondeTableView *self); /* a line's index, or -1 */
void sonde_table_view_move_to(SondeTableView *self, int line);
void sonde_table_view_select_method(SondeTableView *self, const SondeRow *row);

/* columns.c */
void sonde_table_view_update_columns(SondeTableView *self);
void sonde_table_view_update_indent(SondeTableView *self);
int sonde_table_view_indent(SondeTableView *self, const SondeLine *line);
char *sonde_table_view_describe(SondeTableView *self, const SondeRow *row); /* as markup */
char *sonde_table_view_row_text(SondeTableView *self, const SondeRow *row);
int sonde_table_view_column_index(GtkTreeViewColumn *column);

/* widths.c */
void sonde_table_view_measure_column(GtkTreeViewColumn *column, int content_width, bool is_elastic);
void sonde_table_view_stretch_column(GtkTreeViewColumn *column);
void sonde_table_view_fit_columns(SondeTableView *self);
void sonde_table_view_keep_fitted(SondeTableView *self);

/* input.c */
void sonde_table_view_connect_input(SondeTableView *self);
void sonde_table_view_find_next(SondeTableView *self, bool from_top);
