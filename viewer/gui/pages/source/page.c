/* page.c: the selected method's source. Figures follow the data; the text is looked for once. */
#include "document/feed.h"
#include "pages/source/code.h"
#include "pages/source/places.h"
#include "widgets/names.h"
#include "widgets/pager.h"
#include "widgets/ui.h"

typedef struct {
    SondeDocument *document;
    GtkWidget *stack, *empty, *code, *origin, *advice, *advice_text, *choose, *time_lines;
    SondeFeed *hottest;
    const SondeListing *listing; /* the feed's */
    const char *sought_name, *sought_signature;
    bool sought_with_lines;
    GCancellable *search; /* while one runs */
    SondeSource *source;
    char *why_missing;
} Page;

typedef struct {
    GPtrArray *listings;
    SondeProfile *profile; /* has their texts */
    char **places;
} Search;

static Page *page_of(void *widget)
{
    return g_object_get_data(widget, "sonde-source");
}

static void show_advice(Page *page)
{
    g_autofree char *caveat = sonde_listing_caveat(page->listing, page->source);
    const char *text = page->why_missing ? page->why_missing : caveat;

    gtk_label_set_text(GTK_LABEL(page->advice_text), text);
    gtk_widget_set_visible(page->advice, text && !page->search);
    gtk_widget_set_visible(page->choose,
                           page->why_missing || (page->source && !page->source->fits));
    gtk_widget_set_visible(page->time_lines,
                           sonde_document_is_live(page->document) && !page->listing->skip_reason &&
                               !(page->listing->exact_counts && page->listing->own_lines->len));
}

static void free_search(void *data)
{
    Search *search = data;

    g_ptr_array_unref(search->listings);
    sonde_profile_unref(search->profile);
    g_strfreev(search->places);
    g_free(search);
}

static void run_search(GTask *task, void *widget, void *data, GCancellable *cancel)
{
    const Search *search = data;
    GError *error = nullptr;
    SondeSource *source = sonde_listing_find_source(
        search->listings->pdata[0], (const char *const *)search->places, cancel, &error);

    if (source)
        g_task_return_pointer(task, source, (GDestroyNotify)sonde_source_free);
    else
        g_task_return_error(task, error);
}

static void on_found(GObject *unused, GAsyncResult *result, void *data)
{
    g_autoptr(GError) error = nullptr;
    SondeSource *source = g_task_propagate_pointer(G_TASK(result), &error);
    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return;

    Page *page = data;
    g_clear_object(&page->search);
    sonde_source_free(page->source);
    page->source = source;
    page->why_missing =
        error ? g_strdup_printf("%s Show Sonde where it is; it will remember.", error->message)
              : nullptr;
    gtk_label_set_text(GTK_LABEL(page->origin),
                       source ? source->origin : page->listing->class_name);
    sonde_code_view_set_source(page->code, source);
    sonde_code_view_go_to(page->code, sonde_document_line(page->document));
    gtk_stack_set_visible_child_name(GTK_STACK(page->stack), "code");
    show_advice(page);
}

static void forget_search(Page *page)
{
    g_cancellable_cancel(page->search);
    g_clear_object(&page->search);
    g_clear_pointer(&page->why_missing, g_free);
    page->sought_name = nullptr;
}

static void show_empty(Page *page, const char *text)
{
    sonde_ui_set_empty_text(page->empty, text);
    gtk_stack_set_visible_child_name(GTK_STACK(page->stack), "empty");
}

static void start_search(Page *page, GPtrArray *listings)
{
    Search search = {g_ptr_array_ref(listings),
                     sonde_profile_ref(sonde_document_profile(page->document)),
                     sonde_source_places()};

    forget_search(page);
    show_empty(page, "Looking for the source…");
    page->search = g_cancellable_new();
    page->sought_name = page->listing->full_name;
    page->sought_signature = page->listing->signature;
    page->sought_with_lines = page->listing->own_lines->len > 0;

    g_autoptr(GTask) task = g_task_new(nullptr, page->search, on_found, page);
    g_task_set_task_data(task, g_memdup2(&search, sizeof search), free_search);
    g_task_run_in_thread(task, run_search);
}

static void on_listed(void *widget, void *result, const GError *error)
{
    Page *page = page_of(widget);
    GPtrArray *listings = result;
    const SondeListing *listing = listings && listings->len ? listings->pdata[0] : nullptr;

    page->listing = listing;
    sonde_code_view_set_listing(page->code, listing);
    if (!listing) {
        forget_search(page);
        show_empty(page, error      ? error->message
                         : listings ? "Only Java methods have their source shown."
                                    : "Select a method to see its lines.");
    } else if (listing->full_name != page->sought_name ||
               listing->signature != page->sought_signature ||
               (listing->own_lines->len && !page->sought_with_lines)) {
        start_search(page, listings);
    } else if (!page->search) {
        if (!page->source)
            sonde_code_view_update_bare_lines(page->code);
        show_advice(page);
    }
}

static void *list_lines(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                        GError **error)
{
    return sonde_listings_new(profile, query, 1, cancel, error);
}

static void choose(GtkWidget *button, GtkWidget *widget)
{
    bool is_folder = g_object_get_data(G_OBJECT(button), "is-folder");
    g_autoptr(GtkWidget) held = g_object_ref(widget);
    g_autofree char *place = sonde_ui_choose(
        widget, is_folder ? GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER : GTK_FILE_CHOOSER_ACTION_OPEN,
        "Where Is the Source?", nullptr);

    if (!place || !gtk_widget_get_parent(held))
        return;
    sonde_source_places_remember(place);
    forget_search(page_of(widget));
    sonde_feed_refresh(g_object_get_data(G_OBJECT(widget), "feed"));
}

static GtkWidget *create_advice(Page *page)
{
    GtkWidget *bar = sonde_ui_toolbar();

    page->advice_text = sonde_ui_paragraph("", nullptr);
    page->choose = g_object_new(GTK_TYPE_BOX, "spacing", 6, "valign", GTK_ALIGN_CENTER, nullptr);
    for (int is_folder = 1; is_folder >= 0; is_folder--) {
        GtkWidget *button = gtk_button_new_with_label(is_folder ? "Choose Folder…" : "Choose Jar…");
        g_object_set_data(G_OBJECT(button), "is-folder", GINT_TO_POINTER(is_folder));
        g_signal_connect(button, "clicked", G_CALLBACK(choose), page->stack);
        gtk_container_add(GTK_CONTAINER(page->choose), button);
    }
    gtk_box_pack_start(GTK_BOX(bar), page->advice_text, TRUE, TRUE, 0);
    gtk_container_add(GTK_CONTAINER(bar), page->choose);
    sonde_ui_start_hidden(page->choose);
    sonde_ui_start_hidden(bar);
    return bar;
}

static void show_columns(GtkWidget *button, Page *page)
{
    GtkMenu *menu = sonde_ui_menu(page->stack);

    sonde_code_view_add_column_items(page->code, menu);
    gtk_widget_show_all(GTK_WIDGET(menu));
    gtk_menu_popup_at_widget(menu, button, GDK_GRAVITY_SOUTH_EAST, GDK_GRAVITY_NORTH_EAST, nullptr);
}

static GtkWidget *create_toolbar(Page *page)
{
    GtkWidget *bar = sonde_ui_toolbar(), *columns = gtk_button_new_with_label("Columns");

    page->origin = sonde_ui_label("", "dim-label");
    page->time_lines = g_object_new(GTK_TYPE_BUTTON, "label", "Time Its Lines", "action-name",
                                    "win.time-lines", "no-show-all", TRUE, nullptr);
    gtk_label_set_ellipsize(GTK_LABEL(page->origin), PANGO_ELLIPSIZE_START);
    g_signal_connect(columns, "clicked", G_CALLBACK(show_columns), page);
    gtk_box_pack_start(GTK_BOX(bar), page->origin, TRUE, TRUE, 0);
    gtk_container_add(GTK_CONTAINER(bar), page->time_lines);
    gtk_container_add(GTK_CONTAINER(bar), columns);
    return bar;
}

static void on_shown(GtkWidget *widget, const char *path)
{
    const Page *page = page_of(widget);

    if (g_str_equal(path, "cpu/source"))
        sonde_code_view_go_to(page->code, sonde_document_line(page->document));
}

/* Whoever comes here with no method selected gets the Java method with the most time of its own. */
static void select_hottest(void *widget, void *methods, const GError *error)
{
    const Page *page = page_of(widget);
    int own = methods ? sonde_column_named(methods, "own*") : -1;

    if (own < 0 || sonde_document_method(page->document))
        return;
    sonde_table_sort(methods, own, true);
    for (SondeWalk walk = {}; sonde_table_walk(methods, &walk);) {
        const char *signature = sonde_row_text(methods, walk.row, "signature");
        if (signature) {
            sonde_document_select_method(page->document,
                                         sonde_row_text(methods, walk.row, "method"), signature);
            return;
        }
    }
}

static void on_map(Page *page)
{
    sonde_feed_set_enabled(page->hottest, !sonde_document_method(page->document));
    sonde_feed_refresh(page->hottest);
}

static void free_page(void *page)
{
    sonde_source_free(((Page *)page)->source);
    g_free(page);
}

static GtkWidget *create(SondeDocument *document)
{
    static const SondeJob job = {list_lines, (GDestroyNotify)g_ptr_array_unref};
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    Page *page = g_new0(Page, 1);

    page->document = document;
    page->stack = g_object_new(GTK_TYPE_STACK, "homogeneous", FALSE, nullptr);
    page->empty = sonde_ui_empty_state("text-x-generic-symbolic", nullptr, "");
    page->code = sonde_code_view_new();
    page->advice = create_advice(page);
    g_object_set_data_full(G_OBJECT(page->stack), "sonde-source", page, free_page);
    g_signal_connect_swapped(page->stack, "destroy", G_CALLBACK(forget_search), page);
    gtk_container_add(GTK_CONTAINER(box), create_toolbar(page));
    gtk_container_add(GTK_CONTAINER(box), page->advice);
    gtk_box_pack_start(GTK_BOX(box), page->code, TRUE, TRUE, 0);
    gtk_stack_add_named(GTK_STACK(page->stack), page->empty, "empty");
    gtk_stack_add_named(GTK_STACK(page->stack), box, "code");

    SondeFeed *feed = sonde_feed_new_job(document, &job, on_listed, page->stack);
    sonde_feed_follow(feed, SONDE_CHANGE_DATA | SONDE_CHANGE_QUERY | SONDE_CHANGE_METHOD);
    g_object_set_data(G_OBJECT(page->stack), "feed", feed);
    page->hottest = sonde_feed_new(document, "methods", select_hottest, page->stack);
    sonde_feed_follow(page->hottest, SONDE_CHANGE_QUERY);
    g_signal_connect_swapped(page->stack, "map", G_CALLBACK(on_map), page);
    g_signal_connect_object(document, "show-within", G_CALLBACK(on_shown), page->stack,
                            G_CONNECT_SWAPPED);
    return page->stack;
}

const SondePage sonde_source_page = {"source", "Source", create};
