#include <sonde/table.h>

#include <math.h>

#include "table-private.h"

#define ROWS_PER_BLOCK 128

typedef struct {
    void *data;
    GDestroyNotify destroy;
} Kept;

struct SondeTable {
    const char *name, *note;
    SondeColumn *columns;
    unsigned n_columns;
    int64_t *totals; /* SONDE_UNKNOWN where none was set */
    GStringChunk *texts;
    GArray *kept;
    SondeProfile *profile;

    SondeRow *top;     /* holds the top rows as its children */
    GPtrArray *blocks; /* zeroed when made, so that every row in them can be visited */
    size_t row_size, n_rows;
    SondeRow *spare; /* forgotten rows, linked through `parent` */

    bool is_tree;
    SondeExpander expander;
    void *expander_data;

    int sort_column;
    bool descending, by_size;
};

static SondeRow *row_at(const SondeTable *table, size_t i)
{
    char *block = table->blocks->pdata[i / ROWS_PER_BLOCK];
    return (SondeRow *)(block + i % ROWS_PER_BLOCK * table->row_size);
}

static SondeRow *allocate_row(SondeTable *table)
{
    SondeRow *row = table->spare;
    if (row) {
        table->spare = row->parent;
        return row;
    }
    if (table->n_rows % ROWS_PER_BLOCK == 0)
        g_ptr_array_add(table->blocks, g_malloc0_n(ROWS_PER_BLOCK, table->row_size));
    return row_at(table, table->n_rows++);
}

SondeTable *sonde_table_new(const char *name, const SondeColumn *columns, unsigned n_columns)
{
    SondeTable *table = g_atomic_rc_box_new0(SondeTable);

    table->texts = g_string_chunk_new(4096);
    table->name = sonde_table_text(table, name);
    table->n_columns = n_columns;
    table->columns = g_new(SondeColumn, n_columns);
    table->totals = g_new(int64_t, n_columns);
    for (unsigned i = 0; i < n_columns; i++) {
        table->columns[i] = columns[i];
        table->columns[i].name = sonde_table_text(table, columns[i].name);
        table->columns[i].title = sonde_table_text(table, columns[i].title);
        table->totals[i] = SONDE_UNKNOWN;
    }
    table->kept = g_array_new(FALSE, FALSE, sizeof(Kept));
    table->blocks = g_ptr_array_new_with_free_func(g_free);
    table->row_size = sizeof(SondeRow) + n_columns * sizeof(SondeCell);
    table->top = allocate_row(table);
    table->sort_column = -1;
    return table;
}

SondeTable *sonde_table_ref(SondeTable *table)
{
    return g_atomic_rc_box_acquire(table);
}

static void clear(void *data)
{
    SondeTable *table = data;

    for (unsigned i = table->kept->len; i-- > 0;) {
        const Kept *kept = &g_array_index(table->kept, Kept, i);
        kept->destroy(kept->data);
    }
    for (size_t i = 0; i < table->n_rows; i++)
        g_free(row_at(table, i)->children);
    g_ptr_array_unref(table->blocks);
    g_array_unref(table->kept);
    g_string_chunk_free(table->texts);
    g_free(table->totals);
    g_free(table->columns);
    sonde_profile_unref(table->profile);
}

void sonde_table_unref(SondeTable *table)
{
    if (table)
        g_atomic_rc_box_release_full(table, clear);
}

void sonde_table_keep(SondeTable *table, void *data, GDestroyNotify destroy)
{
    Kept kept = {data, destroy};
    if (destroy)
        g_array_append_val(table->kept, kept);
}

void sonde_table_hold_profile(SondeTable *table, SondeProfile *profile)
{
    if (!table->profile)
        table->profile = sonde_profile_ref(profile);
}

static SondeCell unknown_cell(SondeColumnType type)
{
    if (sonde_column_is_text(type))
        return (SondeCell){.text = nullptr};
    return sonde_column_is_real(type) ? (SondeCell){.real = NAN}
                                      : (SondeCell){.number = SONDE_UNKNOWN};
}

SondeRow *sonde_table_add(SondeTable *table, SondeRow *parent)
{
    SondeRow *holder = parent ? parent : table->top;
    SondeRow *row = allocate_row(table);
    unsigned n = holder->n_children++;

    /* The array's capacity is the next power of two. */
    if ((n & (n - 1)) == 0)
        holder->children = g_renew(SondeRow *, holder->children, n ? 2 * (size_t)n : 1);
    holder->children[n] = row;

    *row = (SondeRow){.parent = parent, .index = n};
    for (unsigned i = 0; i < table->n_columns; i++)
        row->cells[i] = unknown_cell(table->columns[i].type);
    return row;
}

const char *sonde_table_text(SondeTable *table, const char *text)
{
    return text ? g_string_chunk_insert(table->texts, text) : nullptr;
}

static G_GNUC_PRINTF(2, 0) const
    char *keep_formatted(SondeTable *table, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return sonde_table_text(table, text);
}

const char *sonde_table_printf(SondeTable *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = keep_formatted(table, format, arguments);
    va_end(arguments);
    return text;
}

void sonde_table_set_note(SondeTable *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    table->note = keep_formatted(table, format, arguments);
    va_end(arguments);
}

void sonde_table_set_tree(SondeTable *table, SondeExpander expander, void *data,
                          GDestroyNotify destroy)
{
    table->is_tree = true;
    table->expander = expander;
    table->expander_data = data;
    sonde_table_keep(table, data, destroy);
}

void sonde_table_defer(SondeTable *table, SondeRow *row, uint64_t tag)
{
    row->tag = tag;
    row->unexpanded = row->deferred = true;
}

void sonde_table_set_total(SondeTable *table, unsigned column, int64_t total)
{
    table->totals[column] = total;
}

static void sort_children(SondeTable *table, SondeRow *row)
{
    if (table->sort_column >= 0 && row->n_children > 1)
        sonde_rows_sort(row->children, row->n_children,
                        &(SondeRowOrder){table->sort_column,
                                         table->columns[table->sort_column].type, table->descending,
                                         table->by_size});
}

static void sort(SondeTable *table, unsigned column, bool descending, bool by_size)
{
    g_return_if_fail(column < table->n_columns);

    table->sort_column = column;
    table->descending = descending;
    table->by_size = by_size;
    for (size_t i = 0; i < table->n_rows; i++)
        sort_children(table, row_at(table, i));
}

void sonde_table_sort(SondeTable *table, unsigned column, bool descending)
{
    sort(table, column, descending, false);
}

void sonde_table_sort_by_size(SondeTable *table, unsigned column)
{
    sort(table, column, true, true);
}

const char *sonde_table_name(const SondeTable *table)
{
    return table->name;
}

const char *sonde_table_note(const SondeTable *table)
{
    return table->note;
}

bool sonde_table_is_tree(const SondeTable *table)
{
    return table->is_tree;
}

const SondeColumn *sonde_table_columns(const SondeTable *table, unsigned *n)
{
    if (n)
        *n = table->n_columns;
    return table->columns;
}

int sonde_table_find_column(const SondeTable *table, const char *name)
{
    for (unsigned i = 0; i < table->n_columns; i++)
        if (g_str_equal(table->columns[i].name, name))
            return i;
    return -1;
}

int sonde_table_weight_column(const SondeTable *table)
{
    for (unsigned i = 0; i < table->n_columns; i++)
        if (table->columns[i].flags & SONDE_COLUMN_SHARE)
            return i;
    return -1;
}

int sonde_table_sort_column(const SondeTable *table, bool *descending)
{
    if (descending)
        *descending = table->descending;
    return table->sort_column;
}

int64_t sonde_table_total(SondeTable *table, unsigned column)
{
    SondeColumnType type = table->columns[column].type;

    if (table->totals[column] != SONDE_UNKNOWN)
        return table->totals[column];

    int64_t total = 0;
    for (unsigned i = 0; i < table->top->n_children && !sonde_column_is_text(type); i++) {
        SondeCell cell = table->top->children[i]->cells[column];
        if (sonde_cell_is_known(type, cell))
            total = sonde_sum(total, sonde_column_is_real(type) ? llround(cell.real) : cell.number);
    }
    return table->totals[column] = total;
}

bool sonde_table_has_children(const SondeTable *table, const SondeRow *row)
{
    row = row ? row : table->top;
    return row->unexpanded || row->n_children > 0;
}

static SondeRow *expand(SondeTable *table, SondeRow *row)
{
    if (!row)
        return table->top;
    if (!row->unexpanded || !table->expander)
        return row;

    row->unexpanded = false;
    if (table->profile)
        sonde_profile_lock(table->profile);
    table->expander(table, row, table->expander_data);
    if (table->profile)
        sonde_profile_unlock(table->profile);
    sort_children(table, row);
    return row;
}

unsigned sonde_table_count(SondeTable *table, SondeRow *parent)
{
    return expand(table, parent)->n_children;
}

SondeRow *sonde_table_row(SondeTable *table, SondeRow *parent, unsigned index)
{
    const SondeRow *holder = expand(table, parent);
    return index < holder->n_children ? holder->children[index] : nullptr;
}

char *sonde_table_key(const SondeTable *table, const SondeRow *row)
{
    GString *key = g_string_new(nullptr);

    for (unsigned i = 0; i < table->n_columns; i++) {
        SondeColumnType type = table->columns[i].type;
        if (!(table->columns[i].flags & SONDE_COLUMN_KEY))
            continue;
        if (!sonde_column_is_text(type))
            g_string_append_printf(key, "%" G_GINT64_FORMAT, row->cells[i].number);
        else if (row->cells[i].text)
            g_string_append(key, row->cells[i].text);
        g_string_append_c(key, '\x1f');
    }
    return g_string_free(key, FALSE);
}

/* Turns an expanded row back into a deferred one, unless it has rows further down. */
static void forget_children(SondeTable *table, SondeRow *row)
{
    if (!row->deferred)
        return;
    for (unsigned i = 0; i < row->n_children; i++)
        if (row->children[i]->n_children > 0)
            return;

    for (unsigned i = 0; i < row->n_children; i++) {
        row->children[i]->parent = table->spare;
        table->spare = row->children[i];
    }
    g_clear_pointer(&row->children, g_free);
    row->n_children = 0;
    row->unexpanded = true;
}

bool sonde_table_walk(SondeTable *table, SondeWalk *walk)
{
    SondeRow *row = walk->row;
    SondeRow *next = sonde_table_row(table, row, 0);

    if (next && row)
        walk->depth++;
    while (!next && row) {
        next = sonde_table_row(table, row->parent, row->index + 1);
        if (next || !(row = row->parent))
            break;
        walk->depth--;
        if (walk->forget)
            forget_children(table, row);
    }
    walk->row = next;
    return next != nullptr;
}
