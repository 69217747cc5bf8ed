#include "source/annotate.h"

#include <sonde/listing.h>

#include "source/text.h"
#include "stacks/rows.h"

#define MAX_METHODS 16

enum {
    METHOD,
    SIGNATURE,
    FILE_NAME,
    WEIGHT,
    OWN,
    COUNT,
    LINE,
    NOTE,
    SOURCE,
    LISTING,
    N_COLUMNS
};

static SondeTable *new_table(const SondeListing *listing)
{
    const SondeMeasureInfo *measure = &sonde_measures[listing->measure];
    SondeColumn columns[N_COLUMNS] = {
        [METHOD] = {"method", "Method", SONDE_COLUMN_METHOD,
                    SONDE_COLUMN_KEY | SONDE_COLUMN_DETAIL},
        [SIGNATURE] = {"signature", "Signature", SONDE_COLUMN_TEXT,
                       SONDE_COLUMN_KEY | SONDE_COLUMN_DETAIL},
        [FILE_NAME] = {"file", "File", SONDE_COLUMN_TEXT, SONDE_COLUMN_DETAIL},
        [WEIGHT] = sonde_weight_column(measure->unit, false),
        [OWN] = sonde_weight_column(measure->unit, true),
        [COUNT] = {measure->unit == SONDE_UNIT_NONE ? "samples" : measure->count_name, "Count",
                   SONDE_COLUMN_COUNT, measure->unit == SONDE_UNIT_NONE ? SONDE_COLUMN_DETAIL : 0},
        [LINE] = {"line", "Line", SONDE_COLUMN_INTEGER, SONDE_COLUMN_KEY},
        [NOTE] = {"note", "Note", SONDE_COLUMN_TEXT, SONDE_COLUMN_DETAIL},
        [SOURCE] = {"source", "Source", SONDE_COLUMN_TEXT, SONDE_COLUMN_DETAIL},
        [LISTING] = {"listing", "Source", SONDE_COLUMN_TEXT, SONDE_COLUMN_PROSE},
    };

    columns[OWN].flags = 0;
    if (listing->exact_counts)
        columns[COUNT] = (SondeColumn){"hits", "Visits", SONDE_COLUMN_COUNT};
    else if (measure->unit == SONDE_UNIT_NS)
        columns[COUNT].title = "Samples";
    return sonde_table_new("lines", columns, N_COLUMNS);
}

static const char *for_people(SondeTable *table, const char *text, bool is_skipped)
{
    g_autoptr(GString) line = g_string_new(nullptr);

    for (; *text; text++) {
        if (*text == '\t')
            g_string_append_printf(line, "%*s",
                                   (int)(SONDE_TAB_WIDTH - line->len % SONDE_TAB_WIDTH), "");
        else
            g_string_append_c(line, *text);
    }
    return sonde_table_printf(table, "%s%s", line->str, is_skipped ? "  [not instrumented]" : "");
}

static void add_line(SondeTable *table, const SondeListing *listing, const SondeSource *source,
                     unsigned line, bool whole_text)
{
    SondeLineCost cost = sonde_listing_cost(listing, line);
    const char *text = source && line <= source->n_lines ? source->lines[line - 1] : nullptr;
    if (cost.is_skipped && text && !sonde_source_has_code(text))
        cost.method = nullptr;
    if (!cost.method && !(whole_text && text))
        return;

    SondeCell *cells = sonde_table_add(table, nullptr)->cells;
    cost.is_skipped &= cost.method != nullptr;
    cells[METHOD].text = cost.method ? cost.method : listing->full_name;
    cells[SIGNATURE].text = cost.method ? cost.signature : listing->signature;
    cells[FILE_NAME].text = *listing->file ? listing->file : nullptr;
    cells[WEIGHT].number = cost.weight;
    cells[OWN].number = cost.own;
    cells[COUNT].number = cost.count;
    cells[LINE].number = line;
    cells[NOTE].text = cost.is_skipped ? "not instrumented" : nullptr;
    cells[SOURCE].text = sonde_table_text(table, text);
    cells[LISTING].text = for_people(table, text ? text : cells[METHOD].text, cost.is_skipped);
}

static void add_method(SondeTable *table, const SondeListing *listing, const SondeQuery *query,
                       bool whole_text, GCancellable *cancel)
{
    g_autoptr(GError) missing = nullptr;
    g_autoptr(SondeSource) source =
        sonde_listing_find_source(listing, sonde_query_get_all(query, "source"), cancel, &missing);
    g_autofree char *caveat = sonde_listing_caveat(listing, source);
    unsigned first, last;

    sonde_listing_extent(listing, source, &first, &last);
    for (unsigned line = first; line && line <= last; line++)
        add_line(table, listing, source, line, whole_text);

    if (sonde_table_note(table))
        return;
    if (caveat)
        sonde_table_set_note(table, "%s", caveat);
    else if (missing && (whole_text || sonde_query_get(query, "source")))
        sonde_table_set_note(table, "%s Name its folder or jar with --source.", missing->message);
}

static gboolean check_places(const SondeQuery *query, GError **error)
{
    for (const char *const *place = sonde_query_get_all(query, "source"); *place; place++)
        if (!g_file_test(*place, G_FILE_TEST_EXISTS))
            return sonde_usage_error(error, "--source names “%s”, which does not exist.", *place);
    return TRUE;
}

gboolean sonde_annotate_lines(SondeProfile *profile, const SondeQuery *query, SondeTable **table,
                              GCancellable *cancel, GError **error)
{
    g_autoptr(GPtrArray) listings =
        check_places(query, error)
            ? sonde_listings_new(profile, query, MAX_METHODS + 1, cancel, error)
            : nullptr;

    *table = nullptr;
    if (!listings || listings->len == 0 || listings->len > MAX_METHODS)
        return listings != nullptr;

    /* People read the method from top to bottom; programs get its heaviest line first. */
    const char *format = sonde_query_get(query, "format");
    bool whole_text =
        !format || !g_ascii_strcasecmp(format, "text") || !g_ascii_strcasecmp(format, "html");

    *table = new_table(listings->pdata[0]);
    for (unsigned i = 0; i < listings->len; i++) {
        const SondeListing *listing = listings->pdata[i];
        if (i == 0 || listing->own_lines->len)
            add_method(*table, listing, query, whole_text, cancel);
    }
    if (!whole_text)
        sonde_table_sort(*table, WEIGHT, true);
    return TRUE;
}
