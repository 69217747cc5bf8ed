/* source.c: the JVMs and files that commands work on. */
#include <sonde/markers.h>
#include <sonde/options.h>
#include <sonde/text.h>

#include "command.h"

SondeTarget sonde_cli_target(const SondeInvocation *call, const char *name)
{
    return (SondeTarget){name, .token_file = sonde_query_get(call->options, "token-file"),
                         .via = sonde_query_get(call->options, "via")};
}

SondeClient *sonde_cli_connect(SondeInvocation *call, const char *name, bool attach, GError **error)
{
    SondeTarget target = sonde_cli_target(call, name);

    target.attach = attach;
    return sonde_client_connect(&target, call->cancel, error);
}

gboolean sonde_cli_tell(SondeInvocation *call, const char *command, const char *const *arguments,
                        bool attach, GError **error)
{
    g_autoptr(SondeClient) client = sonde_cli_connect(call, call->operands[0], attach, error);
    SondeRequest request = {command, arguments, call->progress};
    g_auto(GStrv) answers =
        client ? sonde_client_call(client, &request, call->cancel, error) : nullptr;
    return answers && (!*answers || sonde_cli_print_answers(call, command, answers, error));
}

gboolean sonde_cli_print_answers(SondeInvocation *call, const char *name, char **answers,
                                 GError **error)
{
    g_autoptr(SondeTable) table = sonde_pairs_new(name);

    for (char **answer = answers; *answer; answer += 2)
        sonde_pairs_add(table, answer[0], answer[1]);
    return sonde_cli_print(call, table, error);
}

char **sonde_cli_agent_arguments(SondeInvocation *call, int first, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    SondeOptions options = {};
    SondeError problem;
    int err = 0;

    for (unsigned i = 0; i < call->agent_options->len; i++)
        g_strv_builder_add(builder, call->agent_options->pdata[i]);
    for (int i = first; i < call->n_operands; i++)
        g_strv_builder_add(builder, call->operands[i]);

    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    for (char **argument = arguments; *argument && !err; argument++)
        err = sonde_options_add(&options, *argument, &problem);
    sonde_options_clear(&options);
    if (err) {
        sonde_usage_error(error, "%s", problem.text);
        return nullptr;
    }
    return g_steal_pointer(&arguments);
}

char **sonde_cli_recording_arguments(SondeInvocation *call, int first, GError **error)
{
    g_auto(GStrv) arguments = sonde_cli_agent_arguments(call, first, error);
    SondeOptions options = {};
    bool has_mode = false;

    for (char **argument = arguments; argument && *argument; argument++)
        sonde_options_add(&options, *argument, nullptr);
    for (size_t i = 0; i < options.n; i++)
        has_mode |= options.items[i].info->type == SONDE_OPTION_MODE;
    sonde_options_clear(&options);
    if (!arguments || has_mode)
        return g_steal_pointer(&arguments);

    g_ptr_array_add(call->agent_options, g_strdup("cpu"));
    return sonde_cli_agent_arguments(call, first, error);
}

char *sonde_cli_option_list(char **arguments)
{
    SondeOptions options = {};

    for (char **argument = arguments; *argument; argument++)
        sonde_options_add(&options, *argument, nullptr);
    char *list = sonde_options_format(&options);
    sonde_options_clear(&options);
    return list;
}

static SondeProfile *fetch(SondeInvocation *call, const char *name, GError **error)
{
    g_autoptr(SondeClient) client = sonde_cli_connect(call, name, false, error);
    if (!client)
        return nullptr;

    if (call->view && call->view->collects && call->view->collects(call->options)) {
        g_auto(GStrv) answers =
            sonde_client_call(client, &(SondeRequest){"gc"}, call->cancel, error);
        if (!answers)
            return nullptr;
    }

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    const char *command = !call->view ? nullptr
                          : call->view->live_request
                              ? call->view->live_request(call->options, builder)
                              : call->view->live_command;
    if (g_strcmp0(command, "memory") == 0)
        return sonde_client_fetch_heap(client, call->progress, call->cancel, error);
    if (command) {
        g_auto(GStrv) arguments = g_strv_builder_end(builder);
        SondeRequest request = {command, (const char *const *)arguments, call->progress};
        g_auto(GStrv) answers = sonde_client_call(client, &request, call->cancel, error);
        if (!answers)
            return nullptr;
    }
    return sonde_client_fetch(client, call->cancel, error);
}

static void say_notes(SondeProfile *profile, const char *source)
{
    g_autoptr(GArray) warnings = sonde_profile_warnings(profile);

    for (unsigned i = 0; i < warnings->len; i++)
        sonde_cli_say("%s: %s", source, g_array_index(warnings, SondeProperty, i).value);
}

static SondeProfile *load(SondeInvocation *call, const char *path, GError **error)
{
    if (!call->view || !call->view->only_samples)
        return sonde_profile_load(path, call->progress, call->cancel, error);
    return sonde_profile_load_samples(path, sonde_query_get(call->options, "measure"),
                                      call->progress, call->cancel, error);
}

SondeProfile *sonde_cli_open(SondeInvocation *call, const char *source, GError **error)
{
    SondeProfile *profile = (sonde_source_is_file(source) ? load : fetch)(call, source, error);

    if (profile)
        say_notes(profile, source);
    return profile;
}

/* "1:30" or "1:02:03.5", as tables print times. */
static bool parse_clock(const char *text, int64_t *ns)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", 3);
    double seconds = 0;

    if (!g_regex_match_simple("^\\d{1,5}(:[0-5]\\d){1,2}(\\.\\d+)?$", text, 0, 0))
        return false;
    for (char **part = parts; *part; part++)
        seconds = seconds * 60 + g_ascii_strtod(*part, nullptr);
    *ns = (int64_t)(seconds * SONDE_SECOND + 0.5);
    return true;
}

static gboolean read_time(const SondeQuery *options, const char *name, SondeProfile *profile,
                          int64_t *ns, GError **error)
{
    const char *text = sonde_query_get(options, name);
    if (!text)
        return TRUE;

    bool from_end = *text == '-';
    SondeMarker marker;
    if (sonde_parse_duration(text + from_end, ns) || parse_clock(text + from_end, ns))
        *ns = from_end ? sonde_sum(sonde_profile_span(profile).end_ns, -*ns) : *ns;
    else if (sonde_markers_find(profile, text, &marker, nullptr))
        *ns = g_str_equal(name, "from") ? marker.range.begin_ns : marker.range.end_ns;
    else
        return sonde_usage_error(error,
                                 "--%s takes a time with a unit, such as 90s, 1:30 or -10s, or a "
                                 "marker's name, not “%s”.",
                                 name, text);
    return TRUE;
}

static gboolean read_span(const SondeQuery *options, SondeProfile *profile, SondeRange *range,
                          GError **error)
{
    const char *name = sonde_query_get(options, "span");
    SondeMarker marker;
    size_t n = name ? sonde_markers_find(profile, name, &marker, error) : 0;
    if (!n)
        return !name;

    if (marker.range.end_ns == marker.range.begin_ns)
        return sonde_usage_error(error, "“%s” is a moment. Give it to --from or --to.", name);
    if (n > 1)
        sonde_cli_say("This is the longest of %zu spans. “%s#1” is the first.", n, name);
    *range = marker.range;
    return TRUE;
}

SondeQuery *sonde_cli_query(const SondeInvocation *call, SondeProfile *profile, GError **error)
{
    SondeRange range = SONDE_RANGE_ALL;
    const char *end = sonde_cli_flag(call, "until") ? "until" : "to";

    if (!read_span(call->options, profile, &range, error) ||
        !read_time(call->options, "from", profile, &range.begin_ns, error) ||
        !read_time(call->options, end, profile, &range.end_ns, error))
        return nullptr;
    if (range.end_ns <= range.begin_ns) {
        sonde_usage_error(error, "--from must be earlier than --%s.", end);
        return nullptr;
    }
    /* From the start means everything, the totals of evicted detail too. */
    if (range.begin_ns <= 0)
        range.begin_ns = INT64_MIN;

    SondeQuery *query = sonde_query_copy(call->options);
    /* A view with millions of rows need not make those that will not be shown. */
    if (!sonde_query_get(query, "limit") && sonde_cli_abridges(call))
        sonde_query_set(query, "limit", G_STRINGIFY(SONDE_ROWS_ON_A_TERMINAL));
    sonde_query_set_range(query, range);
    sonde_query_set_progress(query, call->progress);
    return query;
}
