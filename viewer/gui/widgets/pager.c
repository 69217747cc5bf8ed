#include "widgets/pager.h"

#include "widgets/ui.h"

typedef struct {
    SondeDocument *document;
    const char *parent;
    const SondePage *const *pages;
    GtkNotebook *notebook;
    GtkWidget *controls;
    char *wanted; /* the page that was asked for and is not there yet, with its sub-page */
    bool is_turning, was_chosen;
} Pager;

static Pager *pager_of(void *widget)
{
    return g_object_get_data(widget, "sonde-pager");
}

static void build_page(GtkWidget *holder, Pager *pager)
{
    const SondePage *page = pager->pages[gtk_notebook_page_num(pager->notebook, holder)];

    g_signal_handlers_disconnect_by_func(holder, build_page, pager);
    GtkWidget *content = page->create(pager->document);
    gtk_box_pack_start(GTK_BOX(holder), content, TRUE, TRUE, 0);
    gtk_widget_show_all(content);
}

static bool is_offered(const Pager *pager, int index)
{
    return gtk_widget_get_visible(gtk_notebook_get_nth_page(pager->notebook, index));
}

static int find_page(const Pager *pager, const char *path)
{
    size_t length = strcspn(path, "/");

    for (int i = 0; pager->pages[i]; i++)
        if (strlen(pager->pages[i]->name) == length &&
            !strncmp(pager->pages[i]->name, path, length))
            return i;
    return -1;
}

static void turn_to(Pager *pager, int index)
{
    GtkWidget *holder = gtk_notebook_get_nth_page(pager->notebook, index);

    gtk_notebook_set_current_page(pager->notebook, index);
    /* Its own pager must exist by the time that the rest of the path is shown. */
    if (g_signal_handler_find(holder, G_SIGNAL_MATCH_FUNC, 0, 0, nullptr, build_page, nullptr))
        build_page(holder, pager);
}

static void show_wanted(Pager *pager)
{
    int index = pager->wanted ? find_page(pager, pager->wanted) : -1;

    if (index < 0 || !is_offered(pager, index))
        return;

    g_autofree char *path = g_steal_pointer(&pager->wanted);
    pager->was_chosen = true;
    turn_to(pager, index);
    if (!pager->parent && strchr(path, '/'))
        g_signal_emit_by_name(pager->document, "show-within", path);
}

static void update_tabs(void *notebook)
{
    Pager *pager = pager_of(notebook);
    int first = -1;

    pager->is_turning = true;
    for (int i = 0; pager->pages[i]; i++) {
        const SondePage *page = pager->pages[i];
        bool applies = !page->applies || page->applies(pager->document);

        gtk_widget_set_visible(gtk_notebook_get_nth_page(notebook, i), applies);
        if (applies && first < 0)
            first = i;
    }
    if (!pager->was_chosen && first >= 0)
        gtk_notebook_set_current_page(notebook, first);
    pager->is_turning = false;
    show_wanted(pager);
}

static void on_show(GtkWidget *notebook, const char *path)
{
    Pager *pager = pager_of(notebook);

    if (pager->parent) {
        size_t length = strlen(pager->parent);

        if (strncmp(path, pager->parent, length) != 0 || path[length] != '/')
            return;
        path += length + 1;
    }
    g_free(pager->wanted);
    pager->wanted = g_strdup(path);
    update_tabs(notebook);
}

static void on_switched(Pager *pager)
{
    if (!pager->is_turning) {
        pager->was_chosen = true;
        g_clear_pointer(&pager->wanted, g_free);
    }
}

static void pager_free(void *data)
{
    Pager *pager = data;

    g_object_unref(pager->document);
    g_free(pager->wanted);
    g_free(pager);
}

GtkWidget *sonde_pager_new(SondeDocument *document, const char *parent,
                           const SondePage *const *pages)
{
    GtkWidget *notebook =
        g_object_new(GTK_TYPE_NOTEBOOK, "show-border", FALSE, "scrollable", TRUE, nullptr);
    Pager *pager = g_new0(Pager, 1);

    *pager = (Pager){g_object_ref(document), parent, pages, GTK_NOTEBOOK(notebook)};
    g_object_set_data_full(G_OBJECT(notebook), "sonde-pager", pager, pager_free);
    sonde_ui_style(notebook, parent ? "sonde-views" : "sonde-pages");
    sonde_ui_name(notebook, parent ? "Views" : "Pages");
    for (; *pages; pages++) {
        GtkWidget *holder = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);

        gtk_widget_set_no_show_all(holder, TRUE);
        gtk_notebook_append_page(pager->notebook, holder, gtk_label_new((*pages)->title));
        g_signal_connect(holder, "map", G_CALLBACK(build_page), pager);
    }
    update_tabs(notebook);
    g_signal_connect_swapped(notebook, "switch-page", G_CALLBACK(on_switched), pager);
    g_signal_connect_object(document, parent ? "show-within" : "show", G_CALLBACK(on_show),
                            notebook, G_CONNECT_SWAPPED);
    sonde_document_observe(document, SONDE_CHANGE_STATE | SONDE_CHANGE_DATA | SONDE_CHANGE_OPTIONS,
                           update_tabs, notebook);
    GtkWidget *whole = sonde_ui_tabs_with_controls(pager->notebook, &pager->controls);
    g_object_set_data(G_OBJECT(whole), "sonde-pager", pager);
    return whole;
}

void sonde_pager_add_control(GtkWidget *pager, GtkWidget *control)
{
    gtk_container_add(GTK_CONTAINER(pager_of(pager)->controls), control);
    gtk_widget_show_all(control);
}

typedef struct {
    bool inner, even_hidden;
    Pager *found;
} Search;

static void find_pager(GtkWidget *widget, void *data)
{
    Search *search = data;
    Pager *pager = pager_of(widget);

    if (search->found || !(search->even_hidden || gtk_widget_get_mapped(widget)))
        return;
    if (pager && (pager->parent != nullptr) == search->inner)
        search->found = pager;
    else if (GTK_IS_CONTAINER(widget))
        gtk_container_foreach(GTK_CONTAINER(widget), find_pager, search);
}

bool sonde_pager_turn(GtkWidget *root, bool inner, int nth)
{
    Search search = {inner};

    find_pager(root, &search);
    for (int i = 0; search.found && search.found->pages[i]; i++) {
        if (is_offered(search.found, i) && nth-- == 0) {
            turn_to(search.found, i);
            gtk_widget_child_focus(gtk_notebook_get_nth_page(search.found->notebook, i),
                                   GTK_DIR_TAB_FORWARD);
            return true;
        }
    }
    return false;
}

/* Gives the name of the page in front, and moves `root` to that page. */
static const char *step_in(GtkWidget **root, Search search)
{
    find_pager(*root, &search);
    int index = search.found ? gtk_notebook_get_current_page(search.found->notebook) : -1;
    if (index < 0)
        return nullptr;
    *root = gtk_notebook_get_nth_page(search.found->notebook, index);
    return search.found->pages[index]->name;
}

const char *sonde_pager_current(GtkWidget *root)
{
    return step_in(&root, (Search){false});
}

char *sonde_pager_path(GtkWidget *root)
{
    const char *page = step_in(&root, (Search){false, true});

    return page ? g_strjoin("/", page, step_in(&root, (Search){true, true}), nullptr) : nullptr;
}
