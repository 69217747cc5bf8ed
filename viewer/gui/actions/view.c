/* view.c: the View menu. */
#include "actions/action.h"
#include "shell/theme.h"

static void search(SondeWindow *window, SondeDocument *document)
{
    sonde_window_focus_search(window);
}

static bool is_searching(SondeDocument *document)
{
    return *sonde_document_search(document);
}

static void next_match(SondeWindow *window, SondeDocument *document)
{
    g_signal_emit_by_name(document, "next-match");
}

static void clear(SondeWindow *window, SondeDocument *document)
{
    if (is_searching(document))
        sonde_document_set_search(document, "");
    else if (!sonde_range_is_all(sonde_document_range(document)))
        sonde_document_set_range(document, SONDE_RANGE_ALL);
    else
        sonde_document_select_method(document, nullptr, nullptr);
}

static void undo(SondeWindow *window, SondeDocument *document)
{
    sonde_document_undo(document);
}

static bool is_inverted(SondeDocument *document)
{
    return sonde_document_has_flag(document, "invert");
}

static void invert(SondeWindow *window, SondeDocument *document)
{
    sonde_document_toggle_flag(document, "invert");
}

static bool is_folded(SondeDocument *document)
{
    return sonde_document_has_flag(document, "fold");
}

static void fold(SondeWindow *window, SondeDocument *document)
{
    sonde_document_toggle_flag(document, "fold");
}

static void zoom_by(SondeDocument *document, double factor)
{
    SondeRange shown = sonde_document_shown_time(document);
    int64_t anchor_ns = sonde_document_hover(document);

    if (anchor_ns == SONDE_UNKNOWN)
        anchor_ns = shown.begin_ns / 2 + shown.end_ns / 2;
    sonde_document_zoom_by(document, factor, anchor_ns);
}

static void zoom_in(SondeWindow *window, SondeDocument *document)
{
    zoom_by(document, 0.5);
}

static void zoom_out(SondeWindow *window, SondeDocument *document)
{
    zoom_by(document, 2);
}

static bool is_zoomed(SondeDocument *document)
{
    return !sonde_range_is_all(sonde_document_zoom(document));
}

static void zoom_reset(SondeWindow *window, SondeDocument *document)
{
    sonde_document_set_zoom(document, SONDE_RANGE_ALL);
}

static void next_tab(SondeWindow *window, SondeDocument *document)
{
    sonde_window_turn_by(window, 1);
}

static void previous_tab(SondeWindow *window, SondeDocument *document)
{
    sonde_window_turn_by(window, -1);
}

static bool is_dark(SondeDocument *document)
{
    return sonde_theme_is_dark();
}

static void toggle_dark(SondeWindow *window, SondeDocument *document)
{
    sonde_theme_set_dark(!sonde_theme_is_dark());
}

const SondeAction sonde_search_action = {
    "search", "Search", SONDE_MENU_VIEW, "<Control>f", sonde_action_needs_data, search,
};
const SondeAction sonde_next_match_action = {
    "next-match", "Next Match", SONDE_MENU_VIEW, "<Control>g", is_searching, next_match,
};
const SondeAction sonde_clear_action = {
    "clear", "Clear Search, Range or Selection", SONDE_MENU_VIEW, "Escape", sonde_action_needs_data,
    clear,
};
const SondeAction sonde_undo_action = {
    "undo", "Undo Filter", SONDE_MENU_VIEW, "<Control>z <Alt>Left", sonde_document_can_undo, undo,
};
const SondeAction sonde_invert_action = {
    "invert", "Invert Call Tree", SONDE_MENU_VIEW,        "i", sonde_action_needs_data,
    invert,   is_inverted,        .starts_section = true,
};
const SondeAction sonde_fold_action = {
    "fold", "Fold Library Frames", SONDE_MENU_VIEW, "l", sonde_action_needs_data, fold, is_folded,
};
const SondeAction sonde_zoom_in_action = {
    "zoom-in",
    "Zoom In",
    SONDE_MENU_VIEW,
    "<Control>plus <Control>equal",
    sonde_action_needs_data,
    zoom_in,
    .starts_section = true,
};
const SondeAction sonde_zoom_out_action = {
    "zoom-out", "Zoom Out", SONDE_MENU_VIEW, "<Control>minus", is_zoomed, zoom_out,
};
const SondeAction sonde_zoom_reset_action = {
    "zoom-reset", "Show All Time", SONDE_MENU_VIEW, "<Control>0", is_zoomed, zoom_reset,
};
const SondeAction sonde_next_tab_action = {
    "next-tab", "Next Tab", SONDE_MENU_VIEW, "<Alt>Down", nullptr, next_tab, .starts_section = true,
};
const SondeAction sonde_previous_tab_action = {
    "previous-tab", "Previous Tab", SONDE_MENU_VIEW, "<Alt>Up", nullptr, previous_tab,
};
const SondeAction sonde_dark_action = {
    "dark",  "Dark Theme", SONDE_MENU_VIEW, "<Control>d",
    nullptr, toggle_dark,  is_dark,         .starts_section = true,
};
