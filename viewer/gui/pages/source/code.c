#include "pages/source/code.h"

#include <gtksourceview/gtksource.h>

#include "shell/preferences.h"
#include "shell/theme.h"
#include "widgets/ui.h"

#define PADDING 6
#define LINES_ABOVE 14 /* the marked one, at most, so that it fits a small screen */

typedef enum {
    COUNT,
    WEIGHT,
    SHARE,
    OWN,
    AVERAGE,
    LINE,
    N_COLUMNS
} Column;

static const struct {
    const char *key, *widest;
    bool is_usual;
} columns[N_COLUMNS] = {
    [COUNT] = {"count", "000,000", true}, [WEIGHT] = {"weight", "00.00 ms", true},
    [SHARE] = {"share", "100.0%", true},  [OWN] = {"own", "00.00 ms"},
    [AVERAGE] = {"average", "00.00 ms"},  [LINE] = {"line", "0000", true},
};

typedef struct {
    GtkSourceView *text;
    GtkSourceGutterRenderer *renderers[N_COLUMNS];
    GtkWidget *headings[N_COLUMNS];
    bool is_chosen[N_COLUMNS];
    const SondeListing *listing;
    GArray *numbers; /* without source: the number of each line that is shown */
    int64_t hottest;
    unsigned first_line, hottest_line; /* of the method */
} View;

static View *view_of(void *object)
{
    return g_object_get_data(object, "sonde-code");
}

static const char *title_of(const View *view, Column column)
{
    static const char *const titles[][N_COLUMNS] = {
        [SONDE_UNIT_NS] = {"Samples", "Time", "Share", "Own Time", "Per Visit", "Line"},
        [SONDE_UNIT_BYTES] = {"Objects", "Size", "Share", "Own Size", nullptr, "Line"},
        [SONDE_UNIT_NONE] = {nullptr, "Count", "Share", "Own Count", nullptr, "Line"},
    };
    const SondeListing *listing = view->listing;

    if (!listing || (column == AVERAGE && !listing->exact_counts))
        return nullptr;
    if (column == COUNT && (listing->exact_counts || listing->measure == SONDE_MEASURE_LOCKS))
        return listing->exact_counts ? "Visits" : "Waits";
    return titles[sonde_measures[listing->measure].unit][column];
}

static char *figure_of(const SondeListing *listing, SondeLineCost cost, Column column)
{
    static const SondeColumnType types[] = {[SONDE_UNIT_NONE] = SONDE_COLUMN_COUNT,
                                            [SONDE_UNIT_NS] = SONDE_COLUMN_DURATION,
                                            [SONDE_UNIT_BYTES] = SONDE_COLUMN_BYTES};
    SondeColumnType type = types[sonde_measures[listing->measure].unit];

    if (cost.is_skipped)
        return g_strdup(column == COUNT ? "no probe" : "–");
    if (!cost.method || (column != COUNT && cost.weight == 0 && cost.count == 0))
        return nullptr;
    if (column == COUNT)
        return sonde_cell_format(SONDE_COLUMN_COUNT, (SondeCell){.number = cost.count});
    if (column == SHARE)
        return cost.method == listing->full_name && listing->weight > 0
                   ? sonde_cell_format(SONDE_COLUMN_PERCENT,
                                       (SondeCell){.real = 100.0 * cost.weight / listing->weight})
                   : nullptr;
    if (column == AVERAGE)
        return cost.count > 0
                   ? sonde_cell_format(type, (SondeCell){.number = cost.weight / cost.count})
                   : nullptr;
    return sonde_cell_format(type, (SondeCell){.number = column == OWN ? cost.own : cost.weight});
}

static void on_query(GtkSourceGutterRenderer *renderer, GtkTextIter *start, GtkTextIter *end,
                     GtkSourceGutterRendererState state, void *column_pointer)
{
    const View *view = view_of(renderer);
    Column column = GPOINTER_TO_INT(column_pointer);
    unsigned row = gtk_text_iter_get_line(start);
    unsigned line =
        row < view->numbers->len ? g_array_index(view->numbers, unsigned, row) : row + 1;
    if (!view->listing)
        return;

    SondeLineCost cost = sonde_listing_cost(view->listing, line);
    g_autofree char *text =
        column == LINE ? g_strdup_printf("%u", line) : figure_of(view->listing, cost, column);
    double heat = MIN(1, (double)MAX(cost.weight, 0) / (double)MAX(view->hottest, 1));
    /* The dark scheme's gutter has a grey that suits only line numbers. */
    g_autofree char *markup =
        g_markup_printf_escaped("<span color='%s'>%s</span>",
                                sonde_theme_is_dark() ? "#eeeeec" : "black", text ? text : "");

    gtk_source_gutter_renderer_text_set_markup(GTK_SOURCE_GUTTER_RENDERER_TEXT(renderer), markup,
                                               -1);
    gtk_source_gutter_renderer_set_background(
        renderer, &(GdkRGBA){0.95, 0.45, 0.2, heat < 0.005 ? 0 : 0.06 + 0.6 * heat});
}

static void lay_out_columns(View *view)
{
    for (Column column = 0; column < N_COLUMNS; column++) {
        const char *title = title_of(view, column);
        bool is_large =
            column == COUNT && view->listing &&
            (view->listing->exact_counts || view->listing->measure == SONDE_MEASURE_ALLOC);
        g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(
            GTK_WIDGET(view->text), is_large ? "000,000,000" : columns[column].widest);
        int width;

        pango_layout_get_pixel_size(layout, &width, nullptr);
        gtk_source_gutter_renderer_set_size(view->renderers[column], width);
        gtk_source_gutter_renderer_set_visible(view->renderers[column],
                                               title && view->is_chosen[column]);
        g_object_set(view->headings[column], "label", title, "width-request", width, "visible",
                     title && view->is_chosen[column], nullptr);
    }
}

static void on_style_updated(GtkWidget *text, View *view)
{
    GtkSourceStyleScheme *scheme =
        gtk_source_style_scheme_manager_get_scheme(gtk_source_style_scheme_manager_get_default(),
                                                   sonde_theme_is_dark() ? "oblivion" : "tango");
    GtkSourceBuffer *buffer = GTK_SOURCE_BUFFER(gtk_text_view_get_buffer(GTK_TEXT_VIEW(text)));

    if (scheme && scheme != gtk_source_buffer_get_style_scheme(buffer))
        gtk_source_buffer_set_style_scheme(buffer, scheme);
    lay_out_columns(view);
}

static void add_column(View *view, Column column, GtkWidget *header, GKeyFile *preferences)
{
    GtkSourceGutterRenderer *renderer = gtk_source_gutter_renderer_text_new();
    const char *key = columns[column].key;

    g_object_set(renderer, "xalign", 1.0, "yalign", 0.5, "xpad", PADDING, "alignment-mode",
                 GTK_SOURCE_GUTTER_RENDERER_ALIGNMENT_MODE_FIRST, nullptr);
    g_object_set_data(G_OBJECT(renderer), "sonde-code", view);
    g_signal_connect(renderer, "query-data", G_CALLBACK(on_query), GINT_TO_POINTER(column));
    gtk_source_gutter_insert(gtk_source_view_get_gutter(view->text, GTK_TEXT_WINDOW_LEFT), renderer,
                             (int)column);
    view->renderers[column] = renderer;
    view->is_chosen[column] = g_key_file_has_key(preferences, "Source", key, nullptr)
                                  ? g_key_file_get_boolean(preferences, "Source", key, nullptr)
                                  : columns[column].is_usual;

    view->headings[column] = g_object_new(GTK_TYPE_LABEL, "xalign", 1.0, "margin-start", PADDING,
                                          "margin-end", PADDING, "no-show-all", TRUE, nullptr);
    gtk_container_add(GTK_CONTAINER(header), view->headings[column]);
}

static void free_view(void *data)
{
    g_array_unref(((View *)data)->numbers);
    g_free(data);
}

GtkWidget *sonde_code_view_new(void)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    GtkWidget *header = g_object_new(GTK_TYPE_BOX, "margin-top", 2, "margin-bottom", 2, nullptr);
    GtkWidget *scrolled = gtk_scrolled_window_new(nullptr, nullptr);
    g_autoptr(GKeyFile) preferences = sonde_preferences_read();
    View *view = g_new0(View, 1);

    view->numbers = g_array_new(FALSE, FALSE, sizeof(unsigned));
    view->text = g_object_new(GTK_SOURCE_TYPE_VIEW, "editable", FALSE, "monospace", TRUE,
                              "tab-width", 4, "left-margin", PADDING, "highlight-current-line",
                              TRUE, "wrap-mode", GTK_WRAP_WORD_CHAR, nullptr);
    g_object_set_data_full(G_OBJECT(box), "sonde-code", view, free_view);
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(GTK_TEXT_VIEW(view->text));
    GtkTextIter start;
    gtk_text_buffer_get_start_iter(buffer, &start);
    gtk_text_buffer_create_mark(buffer, "top", &start, TRUE);
    sonde_ui_name(view->text, "Source Code");
    sonde_ui_style(view->text, "sonde-code");
    sonde_ui_style(header, "sonde-small");
    sonde_ui_style(header, "dim-label");
    for (Column column = 0; column < N_COLUMNS; column++)
        add_column(view, column, header, preferences);
    g_signal_connect(view->text, "style-updated", G_CALLBACK(on_style_updated), view);
    gtk_container_add(GTK_CONTAINER(scrolled), GTK_WIDGET(view->text));
    gtk_container_add(GTK_CONTAINER(box), header);
    gtk_container_add(GTK_CONTAINER(box), gtk_separator_new(GTK_ORIENTATION_HORIZONTAL));
    gtk_box_pack_start(GTK_BOX(box), scrolled, TRUE, TRUE, 0);
    return box;
}

/* A screen reader cannot see the gutter. */
static void describe(const View *view)
{
    g_autoptr(GString) text = g_string_new(nullptr);

    for (unsigned i = 0; i < view->listing->own_lines->len; i++) {
        unsigned line = g_array_index(view->listing->own_lines, uint32_t, i);
        g_string_append_printf(text, "Line %u:", line);
        for (Column column = COUNT; column <= WEIGHT; column++) {
            g_autofree char *figure =
                figure_of(view->listing, sonde_listing_cost(view->listing, line), column);
            if (figure && title_of(view, column))
                g_string_append_printf(text, " %s %s.", title_of(view, column), figure);
        }
        g_string_append_c(text, '\n');
    }
    atk_object_set_description(gtk_widget_get_accessible(GTK_WIDGET(view->text)), text->str);
}

void sonde_code_view_set_listing(GtkWidget *widget, const SondeListing *listing)
{
    View *view = view_of(widget);

    view->listing = listing;
    view->hottest = 0;
    view->hottest_line = 0;
    for (unsigned i = 0; listing && i < listing->own_lines->len; i++) {
        unsigned line = g_array_index(listing->own_lines, uint32_t, i);
        if (sonde_listing_cost(listing, line).weight > view->hottest) {
            view->hottest = sonde_listing_cost(listing, line).weight;
            view->hottest_line = line;
        }
    }
    if (listing)
        describe(view);
    lay_out_columns(view);
    gtk_widget_queue_draw(GTK_WIDGET(view->text));
}

static char *list_bare_lines(View *view)
{
    GString *text = g_string_new(nullptr);

    g_array_append_vals(view->numbers, view->listing->own_lines->data,
                        view->listing->own_lines->len);
    for (unsigned i = 0; i < view->numbers->len; i++)
        g_string_append_printf(text, "%s%s", i ? "\n" : "", view->listing->name);
    return g_string_free(text, FALSE);
}

static gboolean scroll_to_top_mark(void *text)
{
    if (gtk_widget_get_realized(text))
        gtk_text_view_scroll_to_mark(
            text, gtk_text_buffer_get_mark(gtk_text_view_get_buffer(text), "top"), 0, TRUE, 0,
            0.05);
    return G_SOURCE_REMOVE;
}

static int row_of(const View *view, unsigned line)
{
    unsigned row = 0;

    while (row + 1 < view->numbers->len && g_array_index(view->numbers, unsigned, row) < line)
        row++;
    return view->numbers->len ? (int)row : MAX((int)line - 1, 0);
}

void sonde_code_view_go_to(GtkWidget *widget, unsigned line)
{
    const View *view = view_of(widget);
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(GTK_TEXT_VIEW(view->text));
    int row = row_of(view, line ? line : MAX(view->hottest_line, view->first_line));
    GtkTextIter place;

    gtk_text_buffer_get_iter_at_line(buffer, &place, row);
    gtk_text_buffer_place_cursor(buffer, &place);
    gtk_text_buffer_get_iter_at_line(buffer, &place,
                                     CLAMP(row_of(view, view->first_line), row - LINES_ABOVE, row));
    gtk_text_buffer_move_mark_by_name(buffer, "top", &place);
    /* By then the view has its size, and its lines theirs. */
    g_idle_add_full(G_PRIORITY_LOW, scroll_to_top_mark, g_object_ref(view->text), g_object_unref);
}

void sonde_code_view_set_source(GtkWidget *widget, const SondeSource *source)
{
    View *view = view_of(widget);
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(GTK_TEXT_VIEW(view->text));
    unsigned last;

    g_array_set_size(view->numbers, 0);
    g_autofree char *text = source ? g_strjoinv("\n", source->lines) : list_bare_lines(view);
    gtk_source_buffer_set_language(
        GTK_SOURCE_BUFFER(buffer),
        source ? gtk_source_language_manager_guess_language(
                     gtk_source_language_manager_get_default(), source->origin, nullptr)
               : nullptr);
    gtk_text_buffer_set_text(buffer, text, -1);

    view->first_line = 0;
    if (source)
        sonde_listing_extent(view->listing, source, &view->first_line, &last);
}

void sonde_code_view_update_bare_lines(GtkWidget *widget)
{
    const View *view = view_of(widget);
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(GTK_TEXT_VIEW(view->text));
    const GArray *lines = view->listing->own_lines;
    GtkTextIter cursor;

    if (lines->len == view->numbers->len &&
        (!lines->len ||
         memcmp(lines->data, view->numbers->data, lines->len * sizeof(unsigned)) == 0))
        return;
    gtk_text_buffer_get_iter_at_mark(buffer, &cursor, gtk_text_buffer_get_insert(buffer));

    unsigned row = gtk_text_iter_get_line(&cursor);
    unsigned line = row < view->numbers->len ? g_array_index(view->numbers, unsigned, row) : 0;
    sonde_code_view_set_source(widget, nullptr);
    sonde_code_view_go_to(widget, line);
}

static void on_column_toggled(GtkCheckMenuItem *item, GtkWidget *widget)
{
    Column column = GPOINTER_TO_INT(g_object_get_data(G_OBJECT(item), "column"));
    g_autoptr(GKeyFile) preferences = sonde_preferences_read();

    view_of(widget)->is_chosen[column] = gtk_check_menu_item_get_active(item);
    g_key_file_set_boolean(preferences, "Source", columns[column].key,
                           gtk_check_menu_item_get_active(item));
    sonde_preferences_write(preferences);
    lay_out_columns(view_of(widget));
}

void sonde_code_view_add_column_items(GtkWidget *widget, GtkMenu *menu)
{
    const View *view = view_of(widget);

    for (Column column = 0; column < N_COLUMNS; column++) {
        if (!title_of(view, column))
            continue;
        GtkWidget *item = g_object_new(GTK_TYPE_CHECK_MENU_ITEM, "label", title_of(view, column),
                                       "active", view->is_chosen[column], nullptr);
        g_object_set_data(G_OBJECT(item), "column", GINT_TO_POINTER(column));
        g_signal_connect_object(item, "toggled", G_CALLBACK(on_column_toggled), widget, 0);
        gtk_container_add(GTK_CONTAINER(menu), item);
    }
}
