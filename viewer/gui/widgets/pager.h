/* pager.h: tabs over a list of pages, each of which is built when it is first shown. */
#pragma once

#include "document/document.h"

typedef struct {
    const char *name; /* for sonde_document_show() */
    const char *title;
    GtkWidget *(*create)(SondeDocument *document); /* the pager shows it, with all its children */
    /* Whether the tab is there. Asked as data arrives, so keep it cheap. nullptr means always. */
    bool (*applies)(SondeDocument *document);
} SondePage;

/* `pages` ends with nullptr and is not copied. `parent` is the name of the page that holds this
 * pager, or nullptr for the document's own. */
GtkWidget *sonde_pager_new(SondeDocument *document, const char *parent,
                           const SondePage *const *pages);

/* Puts a control at the right end of the row of tabs. */
void sonde_pager_add_control(GtkWidget *pager, GtkWidget *control);

/* Turns the pager that is on screen inside `root`, the document's own or an inner one, to its nth
 * tab. Returns whether there was one. */
bool sonde_pager_turn(GtkWidget *root, bool inner, int nth);

/* The name of the document's page that is on screen inside `root`, or nullptr. */
const char *sonde_pager_current(GtkWidget *root);
/* What sonde_document_show() takes to turn to the pages that are in front inside `root`, on screen
 * or not. To be freed; nullptr without a pager. */
char *sonde_pager_path(GtkWidget *root);
