/* flame.c: a tree as the data that flame.js draws. */
#include <math.h>

#include "html.h"

/* Narrower frames stay under a pixel until zoomed a hundredfold, and would fill the file. */
#define LEAST_SHARE 1e-5

typedef struct {
    SondeRow *row;
    size_t depth;
} Visit;

typedef struct {
    SondeTable *table;
    const SondeColumn *columns;
    int name, kind, before, width;
    GHashTable *indexes; /* of names and kinds */
    GPtrArray *texts;
    FILE *out;
} Flame;

static unsigned text_index(Flame *flame, const SondeRow *row, int column)
{
    const char *text = column >= 0 && row->cells[column].text ? row->cells[column].text : "";
    unsigned place = GPOINTER_TO_UINT(g_hash_table_lookup(flame->indexes, text));

    if (!place) {
        g_ptr_array_add(flame->texts, (char *)text);
        g_hash_table_insert(flame->indexes, (char *)text,
                            GUINT_TO_POINTER(place = flame->texts->len));
    }
    return place - 1;
}

static double figure(const Flame *flame, const SondeRow *row, int column)
{
    double value = sonde_cell_value(flame->columns[column].type, row->cells[column]);
    return isnan(value) ? 0 : value;
}

/* Each frame is its depth, name, kind, width and earlier width, in preorder. */
static void write_frames(Flame *flame)
{
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Visit));
    double least = sonde_table_total(flame->table, flame->width) * LEAST_SHARE;

    fputs("[0,0,0,0,0]", flame->out);
    for (g_array_append_vals(pending, &(Visit){}, 1); pending->len > 0;) {
        Visit visit = g_array_index(pending, Visit, pending->len - 1),
              child = {nullptr, visit.depth + 1};
        g_array_set_size(pending, pending->len - 1);
        if (visit.row) {
            unsigned name = text_index(flame, visit.row, flame->name);
            fprintf(flame->out, ",\n[%zu,%u,%u,%.0f,%.0f]", visit.depth, name,
                    text_index(flame, visit.row, flame->kind),
                    figure(flame, visit.row, flame->width),
                    figure(flame, visit.row, flame->before));
        }
        for (unsigned i = 0; (child.row = sonde_table_row(flame->table, visit.row, i)); i++)
            if (figure(flame, child.row, flame->width) > least)
                g_array_append_val(pending, child);
    }
}

void sonde_html_flame_graph(SondeTable *table, FILE *out)
{
    g_autoptr(GHashTable) indexes = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    int weight = sonde_table_weight_column(table);
    Flame flame = {table,
                   sonde_table_columns(table, nullptr),
                   sonde_table_find_column(table, "method"),
                   sonde_table_find_column(table, "kind"),
                   weight,
                   weight,
                   indexes,
                   texts,
                   out};

    /* Counted calls are not summed up the tree, so they have no widths. */
    if (!sonde_table_is_tree(table) || flame.name < 0 || weight < 0 ||
        g_str_has_prefix(flame.columns[weight].name, "calls") || !sonde_table_count(table, nullptr))
        return;

    bool compared = g_str_has_suffix(flame.columns[weight].name, "_before");
    SondeColumnType type = flame.columns[weight].type;
    flame.width += compared;
    fprintf(out,
            "<div class=\"flame\"><script type=\"application/json\">\n"
            "{\"unit\": \"%s\", \"compared\": %s, \"frames\": [",
            type == SONDE_COLUMN_DURATION ? "ns"
            : type == SONDE_COLUMN_BYTES  ? "bytes"
                                          : "",
            compared ? "true" : "false");
    write_frames(&flame);
    fprintf(out, "],\n\"before\": %" G_GINT64_FORMAT ", \"texts\": [",
            sonde_table_total(table, weight));
    for (unsigned i = 0; i < texts->len; i++) {
        fputs(i ? ",\n" : "\n", out);
        sonde_print_json_string(out, texts->pdata[i]);
    }
    fputs("]}\n</script></div>\n", out);
}
