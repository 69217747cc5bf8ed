/* method.c: what can be done with the selected method. */
#include "actions/action.h"
#include "widgets/names.h"
#include "widgets/ui.h"

static bool has_method(SondeDocument *document)
{
    return sonde_document_method(document);
}

static size_t package_length(SondeDocument *document)
{
    const char *method = sonde_document_method(document);
    const char *own = method ? sonde_name_without_package(method, SONDE_COLUMN_METHOD) : nullptr;

    return own == method ? 0 : own - method - 1;
}

static bool has_package(SondeDocument *document)
{
    return package_length(document) > 0;
}

static void filter_by_package(SondeDocument *document, const char *option)
{
    g_autofree char *package = g_strndup(sonde_document_method(document), package_length(document));

    sonde_document_add_option(document, option, package);
}

static void only_package(SondeWindow *window, SondeDocument *document)
{
    filter_by_package(document, "package");
}

static void fold_package(SondeWindow *window, SondeDocument *document)
{
    filter_by_package(document, "library");
}

static void hide(SondeWindow *window, SondeDocument *document)
{
    sonde_document_add_option(document, "hide", sonde_document_method(document));
    sonde_document_select_method(document, nullptr, nullptr);
}

static void focus(SondeWindow *window, SondeDocument *document)
{
    sonde_document_set_option(document, "focus", sonde_document_method(document));
}

static void copy(SondeWindow *window, SondeDocument *document)
{
    sonde_ui_copy(window, sonde_document_method(document));
}

const SondeAction sonde_focus_method_action = {
    "focus-method", "Focus on This Method", SONDE_MENU_METHOD, "f", has_method, focus,
};
const SondeAction sonde_only_package_action = {
    "only-package", "Show Only This Package", SONDE_MENU_METHOD, nullptr, has_package, only_package,
};
const SondeAction sonde_fold_package_action = {
    "fold-package", "Fold This Package", SONDE_MENU_METHOD, nullptr, has_package, fold_package,
};
const SondeAction sonde_hide_method_action = {
    "hide-method", "What If It Cost Nothing", SONDE_MENU_METHOD, "h", has_method, hide,
};
const SondeAction sonde_copy_method_action = {
    "copy-method", "Copy Method Name", SONDE_MENU_METHOD, "<Control>c", has_method, copy,
};
