#include "events.h"

#include <sonde/parallel.h>

typedef struct {
    char *name;
    SondeFieldType type;
    GArray *values;
} Column;

struct SondeEvents {
    SondeRetention retention;
    size_t n_rows;
    GPtrArray *columns;
    SondeLock lock; /* readers add the columns that they miss */
};

static void column_free(void *data)
{
    Column *column = data;
    g_free(column->name);
    g_array_unref(column->values);
    g_free(column);
}

SondeEvents *sonde_events_new(SondeRetention retention)
{
    SondeEvents *events = g_new0(SondeEvents, 1);
    events->retention = retention;
    events->columns = g_ptr_array_new_with_free_func(column_free);
    return events;
}

void sonde_events_free(SondeEvents *events)
{
    g_ptr_array_unref(events->columns);
    g_free(events);
}

SondeRetention sonde_events_retention(const SondeEvents *events)
{
    return events->retention;
}

static Column *find_column(SondeEvents *events, const char *name, SondeFieldType type)
{
    for (unsigned i = 0; i < events->columns->len; i++) {
        Column *column = events->columns->pdata[i];
        if (column->type == type && g_str_equal(column->name, name))
            return column;
    }
    Column *column = g_new(Column, 1);
    *column = (Column){g_strdup(name), type, g_array_new(FALSE, FALSE, sizeof(int64_t))};
    g_ptr_array_add(events->columns, column);
    return column;
}

/* Brings a column up to date for the rows that lacked it. */
static GArray *filled_column(SondeEvents *events, const char *name, SondeFieldType type)
{
    GArray *values = find_column(events, name, type)->values;
    int64_t absent = type == SONDE_FIELD_NUMBER ? SONDE_UNKNOWN : 0;

    while (values->len < events->n_rows)
        g_array_append_val(values, absent);
    return values;
}

void sonde_events_append(SondeEvents *events, const SondeEventType *type, int64_t *const *columns,
                         size_t n_rows)
{
    for (size_t i = 0; i < type->n_fields; i++) {
        GArray *values = filled_column(events, type->fields[i].name, type->fields[i].type);
        if (values->len == events->n_rows)
            g_array_append_vals(values, columns[i], n_rows);
    }
    events->n_rows += n_rows;
}

size_t sonde_events_count(const SondeEvents *events)
{
    return events ? events->n_rows : 0;
}

const int64_t *sonde_events_column(const SondeEvents *events, const char *field,
                                   SondeFieldType type)
{
    if (!events)
        return nullptr;

    SondeEvents *shared = (SondeEvents *)events;
    SONDE_HOLD(&shared->lock);
    return (const int64_t *)filled_column(shared, field, type)->data;
}

size_t sonde_events_bytes(const SondeEvents *events)
{
    return events->n_rows * events->columns->len * sizeof(int64_t);
}

void sonde_events_drop_before(SondeEvents *events, int64_t time_ns)
{
    const int64_t *times = nullptr;
    size_t n_kept = 0;

    for (unsigned i = 0; i < events->columns->len; i++) {
        const Column *column = events->columns->pdata[i];
        const GArray *values = filled_column(events, column->name, column->type);
        if (!times && column->type == SONDE_FIELD_TIME)
            times = (const int64_t *)values->data;
    }
    if (!times)
        return;

    for (size_t row = 0; row < events->n_rows; row++) {
        if (times[row] < time_ns)
            continue;
        for (unsigned i = 0; i < events->columns->len; i++) {
            int64_t *values = (int64_t *)((Column *)events->columns->pdata[i])->values->data;
            values[n_kept] = values[row];
        }
        n_kept++;
    }
    events->n_rows = n_kept;
    for (unsigned i = 0; i < events->columns->len; i++)
        g_array_set_size(((Column *)events->columns->pdata[i])->values, n_kept);
}

void sonde_events_describe(SondeEvents *events, const char *name, SondeEventRows *rows)
{
    SONDE_HOLD(&events->lock);
    rows->type = (SondeEventType){name, events->retention, rows->fields,
                                  MIN(events->columns->len, SONDE_MAX_FIELDS)};
    for (size_t i = 0; i < rows->type.n_fields; i++) {
        const Column *column = events->columns->pdata[i];

        rows->fields[i] = (SondeField){column->name, column->type};
        rows->columns[i] = (const int64_t *)filled_column(events, column->name, column->type)->data;
    }
}
