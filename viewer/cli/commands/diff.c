#include <math.h>

#include <sonde/compare.h>
#include <sonde/text.h>

#include "command.h"

static GPtrArray *list_files(const char *folder, GError **error)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, error);
    if (!dir)
        return nullptr;

    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, nullptr);
        if (*name != '.' && g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    g_ptr_array_sort(paths, sonde_compare_texts);
    return paths;
}

/* Logs and notes may lie beside the runs; a run that is damaged is an error. */
static gboolean open_folder(SondeInvocation *call, const char *folder, GPtrArray *runs,
                            GError **error)
{
    g_autoptr(GPtrArray) paths = list_files(folder, error);
    if (!paths)
        return FALSE;

    for (unsigned i = 0; i < paths->len; i++) {
        g_autoptr(GError) cause = nullptr;
        SondeProfile *profile = sonde_cli_open(call, paths->pdata[i], &cause);
        if (profile) {
            g_ptr_array_add(runs, profile);
        } else if (g_error_matches(cause, G_IO_ERROR, SONDE_ERROR_FOREIGN_FILE)) {
            sonde_cli_say("“%s” is no recording, so it is left out.", (char *)paths->pdata[i]);
        } else {
            g_propagate_error(error, g_steal_pointer(&cause));
            return FALSE;
        }
    }
    if (runs->len == 0)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                    "The folder “%s” has no recordings. Put one there for each run.", folder);
    return runs->len > 0;
}

static GPtrArray *open_side(SondeInvocation *call, const char *source, GError **error)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)sonde_profile_unref);

    if (g_file_test(source, G_FILE_TEST_IS_DIR))
        return open_folder(call, source, runs, error) ? g_steal_pointer(&runs) : nullptr;
    g_ptr_array_add(runs, sonde_cli_open(call, source, error));
    return runs->pdata[0] ? g_steal_pointer(&runs) : nullptr;
}

static gboolean read_limit(const SondeQuery *options, double *percent, GError **error)
{
    const char *text = sonde_query_get(options, "fail-over");
    char *end;

    if (!text)
        return TRUE;
    *percent = g_ascii_strtod(text, &end);
    if (end > text && g_str_equal(end, "%") && *percent >= 0 && isfinite(*percent))
        return TRUE;
    return sonde_usage_error(error, "--fail-over takes a percentage, such as 10%%, not “%s”.",
                             text);
}

/* A marker, or a time from the end, is another moment in each run. */
static SondeComparison *compare(SondeInvocation *call, GPtrArray *runs, size_t n_before,
                                GError **error)
{
    g_autofree SondeRange *ranges = g_new(SondeRange, runs->len);
    g_autoptr(SondeQuery) query = nullptr;

    for (unsigned run = 0; run < runs->len; run++) {
        sonde_query_free(query);
        if (!(query = sonde_cli_query(call, runs->pdata[run], error)))
            return nullptr;
        ranges[run] = sonde_query_range(query);
    }
    return sonde_comparison_of_ranges(call->view, (SondeProfile **)runs->pdata, ranges, n_before,
                                      runs->len, query, call->cancel, error);
}

static gboolean show(SondeInvocation *call, SondeComparison *comparison, double limit,
                     GError **error)
{
    bool judged = sonde_cli_flag(call, "fail-over"), over = false;
    g_autofree char *verdict =
        judged ? sonde_comparison_judge(comparison, limit, &over, error) : nullptr;
    if (judged && !verdict)
        return FALSE;

    g_autoptr(SondeTable) table = sonde_comparison_table(comparison);
    if (!sonde_cli_print(call, table, error))
        return FALSE;
    if (verdict)
        sonde_cli_say("%s", verdict);
    call->status = over ? SONDE_EXIT_OVER_LIMIT : SONDE_EXIT_DONE;
    return TRUE;
}

gboolean sonde_cli_compare(SondeInvocation *call, GPtrArray *before, GPtrArray *after,
                           GError **error)
{
    double limit = 0;
    if (!read_limit(call->options, &limit, error))
        return FALSE;

    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    g_ptr_array_extend(runs, before, nullptr, nullptr);
    g_ptr_array_extend(runs, after, nullptr, nullptr);
    g_autoptr(SondeComparison) comparison = compare(call, runs, before->len, error);
    return comparison && show(call, comparison, limit, error);
}

static gboolean run(SondeInvocation *call, GError **error)
{
    /* Wrong usage is found before any file is read. */
    if (!read_limit(call->options, &(double){}, error))
        return FALSE;

    g_autoptr(GPtrArray) before = open_side(call, call->operands[0], error);
    g_autoptr(GPtrArray) after = before ? open_side(call, call->operands[1], error) : nullptr;
    return after && sonde_cli_compare(call, before, after, error);
}

static const SondeViewOption options[] = {SONDE_COMPARE_OPTIONS, {nullptr}};

const SondeCliCommand sonde_cli_diff = {
    .name = "diff",
    .usage = "BEFORE AFTER VIEW",
    .summary = "Compare two recordings, or two folders of repeated runs",
    .details = "With folders, figures are means and each change has a 95% confidence interval.",
    .examples = "sonde diff before.sonde after.sonde methods --limit 20\n"
                "sonde diff monday.hprof friday.hprof classes\n"
                "sonde diff runs/main runs/branch methods --fail-over 10% --method Parser.parse",
    .min_operands = 3,
    .max_operands = 3,
    .takes = SONDE_TAKES_VIEW | SONDE_TAKES_TARGET | SONDE_TAKES_FORMAT | SONDE_TAKES_ROWS |
             SONDE_TAKES_RANGE,
    .options = options,
    .run = run,
};
