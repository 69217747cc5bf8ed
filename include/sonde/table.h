/* table.h: what every view returns: rows with typed columns, flat or as a tree.
 *
 * The command line prints a table, the window shows it through one model, and comparison joins
 * two on their key columns. A tree may make a row's children when they are first asked for.
 * One thread uses a table at a time. Rows and texts live as long as their table. */
#pragma once

#include <glib.h>
#include <stdckdint.h>

#include <sonde/base.h>

typedef enum {
    /* Held in `text`; nullptr is unknown. */
    SONDE_COLUMN_TEXT,
    SONDE_COLUMN_METHOD, /* package.Class.name, or a native symbol */
    SONDE_COLUMN_CLASS,
    /* Held in `number`; SONDE_UNKNOWN is unknown. */
    SONDE_COLUMN_COUNT,
    SONDE_COLUMN_BYTES,
    SONDE_COLUMN_DURATION, /* nanoseconds */
    SONDE_COLUMN_TIME,     /* nanoseconds since the recording's start */
    SONDE_COLUMN_INTEGER,  /* a line, a pid, a tier: never summed or grouped in thousands */
    SONDE_COLUMN_ID,       /* an object, written in hexadecimal */
    SONDE_COLUMN_BOOLEAN,
    /* Held in `real`; NAN is unknown. */
    SONDE_COLUMN_PERCENT,
    SONDE_COLUMN_REAL,
} SondeColumnType;

typedef enum {
    SONDE_COLUMN_KEY = 1 << 0,    /* tells a row from its siblings, across runs and refreshes */
    SONDE_COLUMN_SHARE = 1 << 1,  /* also shown as a share of the column's total */
    SONDE_COLUMN_DETAIL = 1 << 2, /* for JSON, CSV and tooltips; left out of text and the grid */
    SONDE_COLUMN_PROSE = 1 << 3,  /* restates other columns for people; left out of JSON and CSV */
    SONDE_COLUMN_MIXED = 1 << 4,  /* a text that is a JSON literal in the rows whose tag is 1 */
    SONDE_COLUMN_RATIO = 1 << 5,  /* an average or a maximum: rows cannot be summed */
    SONDE_COLUMN_PARAGRAPH = 1 << 6, /* a sentence: as text, it heads its row's other cells */
} SondeColumnFlags;

typedef struct {
    const char *name;  /* "own_ns" */
    const char *title; /* "Own Time" */
    SondeColumnType type;
    unsigned flags;
} SondeColumn;

typedef union {
    int64_t number;
    double real;
    const char *text; /* static, the profile's, or from sonde_table_text() */
} SondeCell;

typedef struct SondeTable SondeTable;
typedef struct SondeRow SondeRow;

struct SondeRow {
    SondeRow *parent; /* nullptr for a top row */
    unsigned index;   /* among its siblings */
    uint64_t tag;     /* the view's own, for its expander */
    /* Private. */
    SondeRow **children;
    unsigned n_children;
    bool unexpanded, deferred;

    SondeCell cells[];
};

/* Adds the children of `row`. It runs under the profile's read lock. */
typedef void (*SondeExpander)(SondeTable *table, SondeRow *row, void *data);

/* Building. The columns are copied. */
SondeTable *sonde_table_new(const char *name, const SondeColumn *columns, unsigned n_columns);
/* Appends a row whose cells are all unknown. `parent` is nullptr for a top row. */
SondeRow *sonde_table_add(SondeTable *table, SondeRow *parent);
const char *sonde_table_text(SondeTable *table, const char *text); /* a copy; accepts nullptr */
const char *sonde_table_printf(SondeTable *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Makes the table a tree. `expander` may be nullptr if all rows are added at once. */
void sonde_table_set_tree(SondeTable *table, SondeExpander expander, void *data,
                          GDestroyNotify destroy);
/* Says that the row has children, which the expander will add. */
void sonde_table_defer(SondeTable *table, SondeRow *row, uint64_t tag);
/* What 100% is in a SHARE column; by default, the sum of the top rows. */
void sonde_table_set_total(SondeTable *table, unsigned column, int64_t total);
/* A sentence to show with the rows, or in their place: why it is empty, and what would fill it. */
void sonde_table_set_note(SondeTable *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Sorts every level, those made later too. Stable; unknown cells go last. */
void sonde_table_sort(SondeTable *table, unsigned column, bool descending);
/* Likewise by a column of whole numbers, the largest first whatever their sign. */
void sonde_table_sort_by_size(SondeTable *table, unsigned column);

SondeTable *sonde_table_ref(SondeTable *table);
void sonde_table_unref(SondeTable *table); /* accepts nullptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeTable, sonde_table_unref)

/* Reading. A nullptr `parent` stands for the top. */
const char *sonde_table_name(const SondeTable *table);
const char *sonde_table_note(const SondeTable *table); /* or nullptr */
bool sonde_table_is_tree(const SondeTable *table);
const SondeColumn *sonde_table_columns(const SondeTable *table, unsigned *n);
int sonde_table_find_column(const SondeTable *table, const char *name); /* or -1 */
int sonde_table_sort_column(const SondeTable *table, bool *descending); /* or -1 */
int64_t sonde_table_total(SondeTable *table, unsigned column);
bool sonde_table_has_children(const SondeTable *table, const SondeRow *row); /* expands nothing */
unsigned sonde_table_count(SondeTable *table, SondeRow *parent);
SondeRow *sonde_table_row(SondeTable *table, SondeRow *parent, unsigned index);
/* The row's KEY cells as one text, to be freed. */
char *sonde_table_key(const SondeTable *table, const SondeRow *row);

/* The column that rows are weighed by: the first SHARE column, or -1. */
int sonde_table_weight_column(const SondeTable *table);

/* Visits a tree from its top, each row before its children, without recursion. Start with a zeroed
 * walk. With `forget`, the rows that an expander made are freed once they have been passed. */
typedef struct {
    SondeRow *row;
    size_t depth; /* 0 for a top row */
    bool forget;
} SondeWalk;

bool sonde_table_walk(SondeTable *table, SondeWalk *walk);

/* Returns a table of the first `rows` top rows and the `rows` heaviest ones beneath them, to a
 * depth of `levels`; 0 is no limit. `*cut` tells whether anything was left out, and may be nullptr.
 */
SondeTable *sonde_table_limit(SondeTable *table, size_t rows, size_t levels, bool *cut);

/* Frees `data` with the table: for what its cells point into. */
void sonde_table_keep(SondeTable *table, void *data, GDestroyNotify destroy);

/* A table of `key` and `value`. The end of a key gives the unit of a number: "_ns", "_bytes". */
SondeTable *sonde_pairs_new(const char *name);
/* Sets the type of a key's number. Returns the length of the key without its unit. */
size_t sonde_pairs_unit(const char *key, SondeColumnType *type);
void sonde_pairs_add(SondeTable *table, const char *key,
                     const char *value); /* nullptr is unknown */
void sonde_pairs_add_number(SondeTable *table, const char *key, int64_t value);

/* Adds figures that may come from a damaged file: the sum stops at the limits of its type. */
static inline int64_t sonde_sum(int64_t a, int64_t b)
{
    int64_t sum;
    return ckd_add(&sum, a, b) ? (b < 0 ? -INT64_MAX : INT64_MAX) : sum;
}

static inline bool sonde_column_is_text(SondeColumnType type)
{
    return type <= SONDE_COLUMN_CLASS;
}

static inline bool sonde_column_is_real(SondeColumnType type)
{
    return type >= SONDE_COLUMN_PERCENT;
}

bool sonde_cell_is_known(SondeColumnType type, SondeCell cell);
/* The value of a cell that is not a text; NAN if unknown. */
double sonde_cell_value(SondeColumnType type, SondeCell cell);

/* A cell as people read it, "1.25 s" or "3.4 MB", to be freed. */
char *sonde_cell_format(SondeColumnType type, SondeCell cell);
