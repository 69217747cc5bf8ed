/* GOption does not serve here: which options are valid depends on an operand, the view. */
#include "arguments.h"

#include <sonde/options.h>
#include <sonde/text.h>

static const struct {
    SondeTakes group;
    SondeViewOption option;
} shared_options[] = {
    {SONDE_TAKES_OUTPUT, {"output", "FILE", "Where to write; also -o"}},
    {SONDE_TAKES_OUTPUT, {"force", nullptr, "Replace the file if it exists"}},
    {SONDE_TAKES_FORMAT, {"format", "FORMAT", "text (the default), json, csv or html"}},
    {SONDE_TAKES_ROWS, {"limit", "N", "Show the first N rows; 0 shows all"}},
    {SONDE_TAKES_ROWS, {"depth", "N", "Show N levels of a tree"}},
    {SONDE_TAKES_ROWS, {"sort", "COLUMN", "Sort by it; add :asc or :desc to choose the order"}},
    {SONDE_TAKES_RANGE, {"from", "TIME", "Start there: 90s, 1:30, -10s from the end, or a marker"}},
    {SONDE_TAKES_RANGE, {"to", "TIME", "End there"}},
    {SONDE_TAKES_RANGE,
     {"span", "NAME", "Only the longest span of that name, or NAME#N for the Nth"}},
    {SONDE_TAKES_RANGE, {"thread", "NAME", "Only these threads, by name with * or id; repeatable"}},
    {SONDE_TAKES_TARGET, {"token-file", "FILE", "The secret of an agent at HOST:PORT"}},
    {SONDE_TAKES_TARGET, {"via", "COMMAND", "Reach the JVM through this command"}},
};

static const SondeViewOption *find_in(const GArray *options, const char *name)
{
    for (unsigned i = 0; i < options->len; i++)
        if (g_str_equal(g_array_index(options, SondeViewOption, i).name, name))
            return &g_array_index(options, SondeViewOption, i);
    return nullptr;
}

static void append_options(GArray *all, const SondeViewOption *options)
{
    for (; options && options->name; options++)
        g_array_append_vals(all, options, 1);
}

GArray *sonde_arguments_common(const SondeCliCommand *command)
{
    GArray *options = g_array_new(FALSE, FALSE, sizeof(SondeViewOption));
    g_autoptr(GArray) of_agent = sonde_arguments_of_agent(command);

    append_options(options, command->options);
    for (size_t i = 0; i < G_N_ELEMENTS(shared_options); i++)
        if (command->takes & shared_options[i].group &&
            !find_in(options, shared_options[i].option.name) &&
            !find_in(of_agent, shared_options[i].option.name))
            g_array_append_vals(options, &shared_options[i].option, 1);
    return options;
}

GArray *sonde_arguments_of_agent(const SondeCliCommand *command)
{
    static const char *const placeholders[] = {[SONDE_OPTION_DURATION] = "DURATION",
                                               [SONDE_OPTION_SIZE] = "SIZE",
                                               [SONDE_OPTION_NUMBER] = "N",
                                               [SONDE_OPTION_TEXT] = "TEXT"};
    GArray *options = g_array_new(FALSE, FALSE, sizeof(SondeViewOption));

    for (const SondeOptionInfo *info = sonde_option_table; info->name; info++) {
        SondeViewOption option = {info->name, placeholders[info->type], info->help};
        bool is_output = command->takes & SONDE_TAKES_OUTPUT && g_str_equal(info->name, "file");
        if (!is_output && command->takes & (info->place == SONDE_OPTION_LOCAL ? SONDE_TAKES_LOCAL
                                                                              : SONDE_TAKES_AGENT))
            g_array_append_val(options, option);
    }
    return options;
}

GArray *sonde_arguments_valid(const SondeInvocation *call)
{
    g_autoptr(GArray) common = sonde_arguments_common(call->command);
    GArray *options = sonde_arguments_of_agent(call->command);

    g_array_append_vals(options, common->data, common->len);
    for (const SondeView *const *view = sonde_views; *view; view++)
        if (call->command->takes & SONDE_TAKES_VIEW && (!call->view || call->view == *view))
            append_options(options, (*view)->options);
    return options;
}

static gboolean refuse_option(const SondeInvocation *call, const GArray *options, const char *name,
                              GError **error)
{
    const char *nearest = "help";

    for (const SondeOptionInfo *info = sonde_option_table; info->name; info++)
        if (call->command->takes & SONDE_TAKES_AGENT && g_str_equal(info->name, name))
            return sonde_usage_error(error,
                                     "--%s names a path or a port, so only -agentpath, “sonde run” "
                                     "and “sonde attach” take it.",
                                     name);
    for (unsigned i = 0; i < options->len; i++) {
        const char *candidate = g_array_index(options, SondeViewOption, i).name;
        if (sonde_edit_distance(name, candidate) < sonde_edit_distance(name, nearest))
            nearest = candidate;
    }
    return sonde_usage_error(error, "“%s%s%s” has no option --%s. The nearest is --%s.",
                             call->command->name, call->view ? " " : "",
                             call->view ? call->view->name : "", name, nearest);
}

static char *option_name(const char *word)
{
    if (g_str_equal(word, "-o"))
        return g_strdup("output");
    if (g_str_equal(word, "-h"))
        return g_strdup("help");
    word += strspn(word, "-");
    return g_strndup(word, strcspn(word, "="));
}

/* Takes the option at `*words`, and steps to its last word. */
static gboolean take_option(SondeInvocation *call, char ***words, GError **error)
{
    static const SondeViewOption help = {"help"};
    g_autoptr(GArray) options = sonde_arguments_valid(call);
    g_autoptr(GArray) of_agent = sonde_arguments_of_agent(call->command);
    g_autofree char *name = option_name(**words);
    const SondeViewOption *option = g_str_equal(name, "help") ? &help : find_in(options, name);
    const char *equals = strchr(**words, '='), *value = equals ? equals + 1 : nullptr;

    if (!option)
        return refuse_option(call, options, name, error);
    if (!option->argument && value)
        return sonde_usage_error(error, "--%s takes no value.", name);
    if (option->argument && !value && !(value = *++*words))
        return sonde_usage_error(error, "--%s needs a value: --%s %s.", name, name,
                                 option->argument);

    sonde_query_add(call->options, name, value ? value : "");
    if (find_in(of_agent, name))
        g_ptr_array_add(call->agent_options,
                        g_strconcat(name, value ? "=" : nullptr, value, nullptr));
    return TRUE;
}

static gboolean take_words(SondeInvocation *call, char **words, GPtrArray *operands, GError **error)
{
    bool options_ended = false;

    for (; *words; words++) {
        if (options_ended || (*words)[0] != '-' || !(*words)[1]) {
            g_ptr_array_add(operands, *words);
            options_ended |= call->command->takes & SONDE_TAKES_COMMAND;
        } else if (g_str_equal(*words, "--")) {
            options_ended = true;
        } else if (!take_option(call, &words, error)) {
            return FALSE;
        }
    }
    return TRUE;
}

/* A first reading, with the options of all views, tells which word is the view. */
static gboolean find_view(SondeInvocation *call, char **words, GError **error)
{
    g_autoptr(GPtrArray) operands = g_ptr_array_new();
    g_autoptr(SondeQuery) options = sonde_query_new();
    SondeInvocation trial = {call->command, .options = options};

    if (!take_words(&trial, words, operands, error))
        return FALSE;
    bool helps = sonde_query_get(options, "help") && operands->len;
    if (!helps && (int)operands->len != call->command->max_operands)
        return TRUE;
    call->view = sonde_view_find(operands->pdata[operands->len - 1], helps ? nullptr : error);
    return call->view || helps;
}

gboolean sonde_arguments_parse(SondeInvocation *call, char **words, GPtrArray *operands,
                               GError **error)
{
    const SondeCliCommand *command = call->command;

    if ((command->takes & SONDE_TAKES_VIEW && !find_view(call, words, error)) ||
        !take_words(call, words, operands, error))
        return FALSE;

    call->n_operands = operands->len;
    g_ptr_array_add(operands, nullptr);
    call->operands = (const char *const *)operands->pdata;
    if (sonde_cli_flag(call, "help"))
        return TRUE;
    if (call->n_operands > command->max_operands)
        return sonde_usage_error(error, "“%s” is one word too many. Usage: sonde %s %s",
                                 call->operands[command->max_operands], command->name,
                                 command->usage);
    if (call->n_operands < command->min_operands)
        return sonde_usage_error(error, "Something is missing. Usage: sonde %s %s", command->name,
                                 command->usage);
    return TRUE;
}
