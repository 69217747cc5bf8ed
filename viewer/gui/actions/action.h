/* action.h: the window's commands. actions.def lists them.
 *
 * Each becomes the GAction "win.NAME", an item of its menu, and a line of the shortcuts window. */
#pragma once

#include "shell/window.h"

typedef enum {
    SONDE_MENU_NONE,
    SONDE_MENU_FILE,
    SONDE_MENU_APPLICATION, /* controls the live JVM */
    SONDE_MENU_VIEW,
    SONDE_MENU_TOOLS,
    SONDE_MENU_HELP,
    /* The context menu of every row and frame that is a method. The click has selected it, so it
     * is sonde_document_method(). */
    SONDE_MENU_METHOD,
} SondeMenu;

typedef struct {
    const char *name;
    const char *title; /* "Trace This Method" */
    SondeMenu menu;
    const char *keys; /* "<Control>r"; several are separated by spaces; may be nullptr */
    /* Whether it can be used now; asked only when a document is open. nullptr means always, and
     * then `run` may get a nullptr document. */
    bool (*applies)(SondeDocument *document);
    void (*run)(SondeWindow *window, SondeDocument *document);
    bool (*is_on)(SondeDocument *document); /* makes it a check item; may get nullptr */
    bool starts_section;                    /* of its menu */
    bool welcomes;                          /* also has a button on the welcome page */
} SondeAction;

extern const SondeAction *const sonde_actions[]; /* ends with nullptr */

/* For `applies`; sonde_document_is_live() is another. */
bool sonde_action_needs_data(SondeDocument *document);
bool sonde_action_needs_recording(SondeDocument *document); /* data that is not a comparison */

/* Appends the SONDE_MENU_METHOD actions that apply. The menu is attached to a widget. */
void sonde_action_add_method_items(GtkMenu *menu, SondeDocument *document);
