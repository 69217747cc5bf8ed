/* locks.c: who waited for whom. */
#include "sums.h"
#include "waits.h"

enum {
    CLASS,
    WAITER,
    OWNER,
    N_KEYS
};

static const SondeColumn key_columns[] = {
    {"class", "Lock", SONDE_COLUMN_CLASS, SONDE_COLUMN_KEY},
    {"waiter", "Waiter", SONDE_COLUMN_TEXT, SONDE_COLUMN_KEY},
    {"owner", "Owner", SONDE_COLUMN_TEXT, SONDE_COLUMN_KEY},
};

static SondeTable *run(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                       GError **error)
{
    static const char *const groupings[] = {"all", "class", "waiter", "owner", nullptr};
    int by = sonde_query_choice(query, "by", groupings, error);
    if (by < 0)
        return nullptr;

    unsigned first = by ? by - 1 : CLASS, n_keys = by ? 1 : N_KEYS;
    SondeColumn columns[N_KEYS + 2];
    memcpy(columns, &key_columns[first], n_keys * sizeof *columns);
    columns[n_keys] =
        (SondeColumn){"wait_ns", "Time Waited", SONDE_COLUMN_DURATION, SONDE_COLUMN_SHARE};
    columns[n_keys + 1] = (SondeColumn){"count", "Waits", SONDE_COLUMN_COUNT};

    const SondeDictionary *dictionary = sonde_profile_dictionary(profile);
    g_autofree uint32_t *alike = sonde_threads_alike(dictionary, false);
    g_autoptr(GArray) pieces = sonde_pieces_select(profile, query);
    SondeSums sums = {sonde_table_new("locks", columns, n_keys + 2)};
    for (unsigned i = 0; i < pieces->len; i++) {
        const SondePiece *piece = &g_array_index(pieces, SondePiece, i);
        uint32_t ids[] = {piece->class, alike[piece->waiter], alike[piece->owner]};
        SondeSumKey key = {};
        bool is_new;

        memcpy(key.ids, &ids[first], n_keys * sizeof *ids);
        SondeRow *row = sonde_sums_row(&sums, key, &is_new);
        for (unsigned k = 0; is_new && k < n_keys; k++)
            row->cells[k].text = first + k == CLASS ? sonde_string_or_null(dictionary, key.ids[k])
                                                    : sonde_thread_or_null(dictionary, key.ids[k]);
        sonde_cell_add(&row->cells[n_keys], piece->wait_ns);
        sonde_cell_add(&row->cells[n_keys + 1], piece->count);
    }
    sonde_pieces_explain(sums.table, profile);
    return sonde_sums_finish(&sums, n_keys);
}

static const SondeViewOption options[] = {
    {"by", "WHAT", "Sum up by class, waiter or owner alone"},
    SONDE_WAIT_OPTIONS,
    {nullptr},
};

const SondeView sonde_locks_view = {
    .name = "locks",
    .help = "Time waited for locks, by class, waiter and owner",
    .options = options,
    .run = run,
};
