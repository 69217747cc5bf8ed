#include "pages/threads/rows.h"

#include "widgets/names.h"

enum {
    MOST_IN_OPEN_POOL = 16
};

void sonde_lane_rows_init(SondeLaneRows *rows)
{
    *rows =
        (SondeLaneRows){.by_pool = true,
                        .search = "",
                        .toggled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr),
                        .shown = g_ptr_array_new()};
}

void sonde_lane_rows_clear(SondeLaneRows *rows)
{
    g_hash_table_unref(rows->toggled);
    g_ptr_array_unref(rows->shown);
    g_free(rows->places);
}

/* The first pool is the most active, and starts open unless it would fill the screen. */
bool sonde_lane_rows_is_open(const SondeLaneRows *rows, const SondeThreadLane *pool)
{
    void *choice;

    if (g_hash_table_lookup_extended(rows->toggled, pool->name, nullptr, &choice))
        return choice != nullptr;
    return pool == rows->lanes->lanes->pdata[0] && pool->members->len <= MOST_IN_OPEN_POOL;
}

void sonde_lane_rows_set_open(SondeLaneRows *rows, const SondeThreadLane *pool, bool is_open)
{
    g_hash_table_insert(rows->toggled, g_strdup(pool->name), GINT_TO_POINTER(is_open));
    sonde_lane_rows_update(rows);
}

static void add_thread(SondeLaneRows *rows, SondeThreadLane *lane)
{
    if (*rows->search && !sonde_name_match(lane->name, rows->search))
        return;
    rows->places[lane->thread] = (int)rows->shown->len;
    g_ptr_array_add(rows->shown, lane);
}

static void add_pool(SondeLaneRows *rows, SondeThreadLane *pool)
{
    bool has_row = rows->by_pool && !*rows->search;
    bool is_closed = has_row && !sonde_lane_rows_is_open(rows, pool);

    if (has_row)
        g_ptr_array_add(rows->shown, pool);
    for (unsigned i = 0; i < pool->members->len; i++) {
        SondeThreadLane *member = pool->members->pdata[i];
        if (is_closed)
            rows->places[member->thread] = (int)rows->shown->len - 1;
        else
            add_thread(rows, member);
    }
}

void sonde_lane_rows_update(SondeLaneRows *rows)
{
    g_ptr_array_set_size(rows->shown, 0);
    if (!rows->lanes)
        return;

    rows->places = g_renew(int, rows->places, rows->lanes->n_threads);
    memset(rows->places, -1, rows->lanes->n_threads * sizeof(int));
    for (unsigned i = 0; i < rows->lanes->lanes->len; i++) {
        SondeThreadLane *lane = rows->lanes->lanes->pdata[i];
        if (lane->members)
            add_pool(rows, lane);
        else
            add_thread(rows, lane);
    }
}

int sonde_lane_rows_place(const SondeLaneRows *rows, uint32_t thread)
{
    return rows->lanes && thread < rows->lanes->n_threads ? rows->places[thread] : -1;
}
