/* lock-stacks.c: where threads waited for locks, and where the owners were meanwhile. */
#include <sonde/frames.h>

#include "sums.h"
#include "waits.h"

enum {
    CLASS,
    METHOD,
    OWNER = METHOD + 3,
    OWNER_METHOD,
    OWNER_LINE,
    WAIT,
    COUNT,
    STACK,
    OWNER_STACK
};

static const SondeColumn columns[] = {
    {"class", "Lock", SONDE_COLUMN_CLASS, SONDE_COLUMN_KEY},
    SONDE_FRAME_COLUMNS("Waiting In", 0),
    {"owner", "Owner", SONDE_COLUMN_TEXT, SONDE_COLUMN_KEY},
    {"owner_method", "Owner In", SONDE_COLUMN_METHOD},
    {"owner_line", "Line", SONDE_COLUMN_INTEGER},
    {"wait_ns", "Time Waited", SONDE_COLUMN_DURATION, SONDE_COLUMN_SHARE},
    {"count", "Waits", SONDE_COLUMN_COUNT},
    {"stack", "Waiter's Stack", SONDE_COLUMN_TEXT, SONDE_COLUMN_KEY | SONDE_COLUMN_DETAIL},
    {"owner_stack", "Owner's Stack", SONDE_COLUMN_TEXT, SONDE_COLUMN_KEY | SONDE_COLUMN_DETAIL},
};

static void describe(SondeTable *table, SondeRow *row, const SondeDictionary *dictionary,
                     const SondePiece *piece)
{
    SondeCell owner[3];

    row->tag = sonde_tag_of_stacks(piece->stack, piece->owner_stack);
    row->cells[CLASS].text = sonde_string_or_null(dictionary, piece->class);
    sonde_frame_cells(dictionary, sonde_application_frame(dictionary, piece->stack),
                      &row->cells[METHOD]);
    sonde_frame_cells(dictionary, sonde_application_frame(dictionary, piece->owner_stack), owner);
    row->cells[OWNER_METHOD] = owner[0];
    row->cells[OWNER_LINE] = owner[2];
    row->cells[STACK].text = sonde_frames_text(table, dictionary, piece->stack);
    row->cells[OWNER_STACK].text = sonde_frames_text(table, dictionary, piece->owner_stack);
}

static SondeTable *run(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                       GError **error)
{
    const SondeDictionary *dictionary = sonde_profile_dictionary(profile);
    g_autofree uint32_t *alike = sonde_stacks_alike(dictionary);
    g_autoptr(GArray) pieces = sonde_pieces_select(profile, query);
    bool by_owner = sonde_query_get(query, "by-owner");
    SondeSums sums = {sonde_table_new("lock-stacks", columns, G_N_ELEMENTS(columns))};

    for (unsigned i = 0; i < pieces->len; i++) {
        const SondePiece *piece = &g_array_index(pieces, SondePiece, i);
        SondeSumKey key = {{piece->class, alike[piece->stack], alike[piece->owner_stack],
                            by_owner ? piece->owner : 0}};
        bool is_new;
        SondeRow *row = sonde_sums_row(&sums, key, &is_new);
        if (is_new)
            describe(sums.table, row, dictionary, piece);
        const char *owner = sonde_thread_or_null(dictionary, piece->owner);
        row->cells[OWNER].text =
            is_new || g_strcmp0(owner, row->cells[OWNER].text) == 0 ? owner : "[several]";
        sonde_cell_add(&row->cells[WAIT], piece->wait_ns);
        sonde_cell_add(&row->cells[COUNT], piece->count);
    }
    sonde_pieces_explain(sums.table, profile);
    return sonde_sums_finish(&sums, WAIT);
}

static const SondeViewOption options[] = {
    {"by-owner", nullptr, "Keep the owners apart"},
    SONDE_WAIT_OPTIONS,
    {nullptr},
};

const SondeView sonde_lock_stacks_view = {
    .name = "lock-stacks",
    .help = "Time waited for locks, by the waiter's and the owner's stack",
    .options = options,
    .run = run,
};
