/* table-view.h: shows any table or tree.
 *
 * It sorts by any column, follows the document's search, and keeps its selection, expansion and
 * scroll position by the rows' keys when the table is replaced. A row with a METHOD column selects
 * that method in the document and has its context menu. Activating it turns to its source, unless
 * it has children. An empty table shows its note.
 *
 * Signals: "selected" (SondeRow *, or nullptr) when the user moves the selection; "activated"
 * (SondeRow *) on Enter or a double click; "populate-menu" (GtkMenu *, SondeRow *) to add items;
 * "table-changed". A row lives until the table is replaced. */
#pragma once

#include "document/feed.h"

#define SONDE_TYPE_TABLE_VIEW (sonde_table_view_get_type())
G_DECLARE_FINAL_TYPE(SondeTableView, sonde_table_view, SONDE, TABLE_VIEW, GtkBox)

typedef enum {
    SONDE_TABLE_OPEN_HOT_PATH = 1 << 0, /* expand along the heaviest rows, until the user does */
    SONDE_TABLE_SEARCH_DEEP = 1 << 1,   /* look in collapsed rows too; for finite trees */
    SONDE_TABLE_NO_SEARCH = 1 << 2,
    SONDE_TABLE_KEEP_METHOD = 1 << 3,   /* only activating a row selects its method */
    SONDE_TABLE_MULTIPLE = 1 << 4,      /* several rows can be selected */
    SONDE_TABLE_FOLLOW_METHOD = 1 << 5, /* select the method that another view has selected */
    SONDE_TABLE_OPEN_DOMINANT = 1 << 6, /* as OPEN_HOT_PATH, if a row has a fifth of the whole */
    SONDE_TABLE_SELECT_FIRST = 1 << 7,  /* while nothing else is selected */
    SONDE_TABLE_SHOW_ZEROS = 1 << 8,    /* which are otherwise left blank */
} SondeTableFlags;

/* Shows the view of that name, and keeps it up to date. With a nullptr `view`, set the table
 * yourself. `document` may then be nullptr too. `name` is what screen readers and tests call it. */
GtkWidget *sonde_table_view_new(SondeDocument *document, const char *view, const char *name,
                                unsigned flags);
SondeFeed *sonde_table_view_feed(SondeTableView *self);

void sonde_table_view_set_table(SondeTableView *self, SondeTable *table); /* takes a reference */
SondeTable *sonde_table_view_table(SondeTableView *self);                 /* or nullptr */
/* Forgets the selection, and opens the hot path again, when the next table answers a new question.
 */
void sonde_table_view_reset(SondeTableView *self);
/* Shows a sentence in place of the rows. */
void sonde_table_view_set_message(SondeTableView *self, const char *message);
/* Shows only these columns, in this order: "method time_ns". nullptr shows all.
 * "own*" stands for the first figure whose name starts so, and "*" for the first figure. */
void sonde_table_view_set_columns(SondeTableView *self, const char *names);
/* Sorts by that column, largest first, until the user chooses another. */
void sonde_table_view_set_order(SondeTableView *self, const char *name);

/* Puts a chart's colour before the texts of a column. `find` is false for a text that has none.
 * `column` is static. */
typedef bool (*SondeColourFinder)(const char *text, GdkRGBA *colour);
void sonde_table_view_set_keys(SondeTableView *self, const char *column, SondeColourFinder find);

/* The measure that the source shows when a row leads to it; by default -1, the one chosen. */
void sonde_table_view_set_measure(SondeTableView *self, int measure);
int sonde_table_view_measure(SondeTableView *self);
/* Hides the widget while the table has no rows. Returns it. */
GtkWidget *sonde_table_view_with_rows(SondeTableView *self, GtkWidget *widget);

SondeRow *sonde_table_view_selected(SondeTableView *self);   /* or nullptr */
GPtrArray *sonde_table_view_selection(SondeTableView *self); /* of SondeRow; to be freed */
/* Expands the row's parents, selects it and scrolls to it. */
void sonde_table_view_select(SondeTableView *self, SondeRow *row);
/* A cell of one of the view's rows, by its column's name; unknown if there is no such column. */
const char *sonde_table_view_text(SondeTableView *self, const SondeRow *row, const char *name);
int64_t sonde_table_view_number(SondeTableView *self, const SondeRow *row, const char *name);
