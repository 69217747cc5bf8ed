/* describe.c: a plan as the user sees it before it is applied. */
#include "plan.h"

static char **lines_of(GBytes *bytes)
{
    size_t size = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &size) : nullptr;
    g_autofree char *text = g_utf8_make_valid(size ? data : "", (gssize)size);

    if (g_str_has_suffix(text, "\n"))
        text[strlen(text) - 1] = '\0';
    return g_strsplit(text, "\n", -1);
}

/* Our edits change one run of lines. */
static void describe_lines(GString *text, const SondeEdit *edit)
{
    g_auto(GStrv) before = lines_of(edit->before);
    g_auto(GStrv) after = lines_of(edit->after);
    unsigned first = 0, n_before = g_strv_length(before), n_after = g_strv_length(after);

    while (first < MIN(n_before, n_after) && g_str_equal(before[first], after[first]))
        first++;
    for (; MIN(n_before, n_after) > first && g_str_equal(before[n_before - 1], after[n_after - 1]);
         n_after--)
        n_before--;
    for (unsigned i = first; i < n_before; i++)
        g_string_append_printf(text, "- %s\n", before[i]);
    for (unsigned i = first; i < n_after; i++)
        g_string_append_printf(text, "+ %s\n", after[i]);
}

char *sonde_plan_describe(const SondePlan *plan)
{
    GString *text = g_string_new(nullptr);

    for (unsigned i = 0; i < plan->edits->len; i++) {
        const SondeEdit *edit = &g_array_index(plan->edits, SondeEdit, i);
        g_autofree char *name = g_filename_display_name(edit->path);
        g_string_append_printf(text, "%s %s\n",
                               !edit->before  ? "Create"
                               : !edit->after ? "Remove"
                                              : "Change",
                               name);
        if (edit->is_text)
            describe_lines(text, edit);
    }
    return g_string_free(text, FALSE);
}
