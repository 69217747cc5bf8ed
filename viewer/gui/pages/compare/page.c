/* page.c: the pages of a comparison. */
#include "pages/compare/figures.h"
#include "pages/compare/verdict.h"
#include "pages/heap/heap-pages.h"
#include "pages/stack-controls.h"
#include "widgets/ui.h"

extern const SondePage sonde_flame_page, sonde_tree_page, sonde_methods_page;

static GtkWidget *create_stacks(SondeDocument *document)
{
    static const SondePage *const views[] = {&sonde_flame_page, &sonde_tree_page,
                                             &sonde_methods_page, nullptr};

    return sonde_ui_under(sonde_verdict_new(document, false),
                          sonde_stack_views_new(document, views));
}

static GtkWidget *create_growth(SondeDocument *document, const char *view, const char *name)
{
    GtkWidget *table = sonde_table_view_new(document, view, name, SONDE_TABLE_SELECT_FIRST);

    return sonde_heap_with_pane(document, table, SONDE_TABLE_VIEW(table));
}

static GtkWidget *create_classes(SondeDocument *document)
{
    return create_growth(document, "classes", "Growth by Class");
}

static GtkWidget *create_packages(SondeDocument *document)
{
    return create_growth(document, "packages", "Growth by Package");
}

static GtkWidget *create_paths(SondeDocument *document)
{
    return sonde_table_view_new(document, "dominators", "Growth by Dominator Path",
                                SONDE_TABLE_OPEN_HOT_PATH);
}

static GtkWidget *create_memory(SondeDocument *document)
{
    static const SondePage classes = {"classes", "Classes", create_classes};
    static const SondePage packages = {"packages", "Packages", create_packages};
    static const SondePage paths = {"dominators", "Dominator Paths", create_paths};
    static const SondePage *const tabs[] = {&classes, &packages, &paths, nullptr};
    GtkWidget *pager = sonde_pager_new(document, "memory", tabs);

    sonde_pager_add_control(pager, sonde_scope_switch_new(document));
    return sonde_ui_under(sonde_verdict_new(document, true), pager);
}

static GtkWidget *create_gc(SondeDocument *document)
{
    return sonde_figures_new(document, "gc-summary", "Collections");
}

static bool has_gc(SondeDocument *document)
{
    return sonde_document_has_events(document, "gc_pause");
}

static GtkWidget *create_summary(SondeDocument *document)
{
    return sonde_figures_new(document, "summary", "Summary");
}

const SondePage sonde_compare_stacks_page = {"cpu", "CPU", create_stacks, sonde_has_stacks};
const SondePage sonde_compare_memory_page = {"memory", "Memory", create_memory,
                                             sonde_document_has_heap};
const SondePage sonde_compare_gc_page = {"gc", "GC", create_gc, has_gc};
const SondePage sonde_compare_summary_page = {"summary", "Summary", create_summary};
