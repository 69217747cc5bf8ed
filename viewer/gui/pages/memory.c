/* memory.c: the tabs in memory-views.def. */

#include "pages/heap/heap-pages.h"
#include "widgets/pager.h"

#define PAGE(name) extern const SondePage sonde_##name##_page;
#include "pages/memory-views.def"
#undef PAGE

static const SondePage *const views[] = {
#define PAGE(name) &sonde_##name##_page,
#include "pages/memory-views.def"
#undef PAGE
    nullptr};

static GtkWidget *create(SondeDocument *document)
{
    GtkWidget *pager = sonde_pager_new(document, "memory", views);

    if (sonde_document_has_heap(document))
        sonde_pager_add_control(pager, sonde_scope_switch_new(document));
    return pager;
}

static bool applies(SondeDocument *document)
{
    for (const SondePage *const *view = views; *view; view++)
        if (!(*view)->applies || (*view)->applies(document))
            return true;
    return false;
}

const SondePage sonde_memory_page = {"memory", "Memory", create, applies};
