/* summary.c: the JVM and what the recording holds, beside its flags and system properties. */
#include "widgets/names.h"
#include "widgets/pager.h"
#include "widgets/table-view.h"
#include "widgets/ui.h"

enum {
    FACTS,
    FLAGS,
    PROPERTIES,
    N_PARTS
};

static const char *const titles[N_PARTS] = {"Summary", "Flags", "System Properties"};

static const SondeColumn pair[] = {{"item", "Item", SONDE_COLUMN_TEXT, SONDE_COLUMN_KEY},
                                   {"value", "Value", SONDE_COLUMN_TEXT}};

static void add_row(SondeTable *part, const char *item, const char *value)
{
    SondeRow *row = sonde_table_add(part, nullptr);

    row->cells[0].text = sonde_table_text(part, item);
    row->cells[1].text = sonde_table_text(part, value);
}

static void sort_out(SondeTable *summary, const SondeRow *row, SondeTable *const *parts)
{
    static const char prefix[] = "property:";
    const char *key = sonde_row_text(summary, row, "key"),
               *value = sonde_row_text(summary, row, "value");

    if (g_str_has_prefix(key, prefix)) {
        add_row(parts[PROPERTIES], key + strlen(prefix), value);
    } else if (g_str_equal(key, "flags") && value) {
        g_auto(GStrv) flags = g_regex_split_simple(" (?=-)", value, 0, 0);
        for (char **flag = flags; *flag; flag++)
            add_row(parts[FLAGS], *flag, nullptr);
    } else {
        add_row(parts[FACTS], sonde_row_text(summary, row, "item"),
                sonde_row_text(summary, row, "text"));
    }
}

static void on_summary(void *page, void *summary, const GError *error)
{
    SondeTable *parts[N_PARTS];

    if (error)
        sonde_table_view_set_message(g_object_get_data(page, titles[FACTS]), error->message);
    if (!summary)
        return;
    for (int i = 0; i < N_PARTS; i++)
        parts[i] = sonde_table_new("summary", pair, G_N_ELEMENTS(pair));
    for (SondeWalk walk = {}; sonde_table_walk(summary, &walk);)
        sort_out(summary, walk.row, parts);
    sonde_table_sort(parts[PROPERTIES], 0, false);
    if (!sonde_table_count(parts[PROPERTIES], nullptr))
        sonde_table_set_note(parts[PROPERTIES], "This file has none.");
    for (int i = 0; i < N_PARTS; i++) {
        sonde_table_view_set_table(g_object_get_data(page, titles[i]), parts[i]);
        sonde_table_unref(parts[i]);
    }
}

static GtkWidget *create(SondeDocument *document)
{
    GtkWidget *tables[N_PARTS], *sections[N_PARTS];

    for (int i = 0; i < N_PARTS; i++) {
        tables[i] = sonde_table_view_new(document, nullptr, titles[i], 0);
        sections[i] = sonde_ui_section(titles[i], tables[i]);
    }
    sonde_table_view_set_columns(SONDE_TABLE_VIEW(tables[FLAGS]), "item");
    sonde_table_view_with_rows(SONDE_TABLE_VIEW(tables[FLAGS]), sections[FLAGS]);

    GtkWidget *settings =
        sonde_ui_split(GTK_ORIENTATION_VERTICAL, sections[FLAGS], sections[PROPERTIES], 0.4);
    GtkWidget *page = sonde_ui_split(GTK_ORIENTATION_HORIZONTAL, sections[FACTS], settings, 0.45);
    for (int i = 0; i < N_PARTS; i++)
        g_object_set_data(G_OBJECT(page), titles[i], tables[i]);
    sonde_feed_set(sonde_feed_new(document, "summary", on_summary, page), "properties", "");
    return page;
}

const SondePage sonde_summary_page = {"summary", "Summary", create};
