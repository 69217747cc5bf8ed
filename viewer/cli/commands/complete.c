/* complete.c: what the shells' completion scripts offer, so that they never list a name themselves.
 */
#include <sonde/integrate.h>
#include <sonde/jvms.h>
#include <sonde/options.h>
#include <sonde/print.h>

#include "../arguments.h"

/* Tells the script to offer the names of files too. */
#define FILES ":files"

static void offer(const char *prefix, const char *word, const char *help)
{
    g_autofree char *text = sonde_printable(help ? help : "");
    printf("%s%s\t%s\n", prefix, word, text);
}

static void offer_jvms(void)
{
    g_autoptr(SondeTable) jvms = sonde_jvms_list();
    int pid = sonde_table_find_column(jvms, "pid"), name = sonde_table_find_column(jvms, "name");

    for (SondeWalk walk = {}; sonde_table_walk(jvms, &walk);) {
        g_autofree char *number = g_strdup_printf("%d", (int)walk.row->cells[pid].number);
        offer("", number, walk.row->cells[name].text);
    }
}

static void offer_operand(const SondeCliCommand *command, int index)
{
    bool takes_source = strstr(command->usage, "SOURCE") || strstr(command->usage, "BEFORE");

    if (command->takes & SONDE_TAKES_VIEW && index == command->max_operands - 1) {
        for (const SondeView *const *view = sonde_views; *view; view++)
            offer("", (*view)->name, (*view)->help);
    } else if (g_str_equal(command->name, "integrate") && index == 0) {
        for (const SondeHost *const *host = sonde_hosts; *host; host++)
            offer("", (*host)->name, (*host)->title);
    } else if (g_str_has_prefix(command->usage, "TARGET") && index > 0) {
        for (const SondeOptionInfo *info = sonde_option_table; info->name; info++)
            if (info->type == SONDE_OPTION_MODE && index < command->max_operands)
                offer("", info->name, info->help);
    } else if (g_str_has_prefix(command->usage, "TARGET")) {
        offer_jvms();
    } else if (index < command->max_operands) {
        puts(FILES);
        if (takes_source)
            offer_jvms();
    }
}

static const SondeViewOption *find_option(const GArray *options, const char *word)
{
    const char *name = g_str_equal(word, "-o") ? "output" : word + strspn(word, "-");

    for (unsigned i = 0; i < options->len; i++)
        if (g_str_equal(g_array_index(options, SondeViewOption, i).name, name))
            return &g_array_index(options, SondeViewOption, i);
    return nullptr;
}

static void offer_value(const SondeViewOption *option)
{
    if (!g_str_equal(option->name, "format"))
        puts(FILES);
    for (const char *const *name = sonde_print_formats; *name; name++)
        if (g_str_equal(option->name, "format"))
            offer("", *name, nullptr);
}

/* The last of the words is the one being typed. */
static void offer_for(const SondeCliCommand *command, const char *const *words)
{
    SondeInvocation call = {command};
    for (const char *const *word = words; word[1] && !call.view; word++)
        call.view = command->takes & SONDE_TAKES_VIEW ? sonde_view_find(*word, nullptr) : nullptr;

    g_autoptr(GArray) options = sonde_arguments_valid(&call);
    const SondeViewOption *pending = nullptr;
    int n_operands = 0;
    for (; words[1]; words++) {
        const SondeViewOption *option =
            **words == '-' && !pending ? find_option(options, *words) : nullptr;
        n_operands += !pending && **words != '-';
        pending = option && option->argument ? option : nullptr;
    }

    if (pending)
        offer_value(pending);
    else if (**words != '-')
        offer_operand(command, n_operands);
    for (unsigned i = 0; !pending && **words == '-' && i < options->len; i++)
        offer("--", g_array_index(options, SondeViewOption, i).name,
              g_array_index(options, SondeViewOption, i).help);
}

static gboolean run(SondeInvocation *call, GError **error)
{
    for (const SondeCliCommand *const *command = sonde_cli_commands; *command; command++) {
        if ((*command)->is_internal)
            continue;
        if (call->n_operands == 1)
            offer("", (*command)->name, (*command)->summary);
        else if (g_str_equal((*command)->name, call->operands[0]))
            offer_for(*command, call->operands + 1);
    }
    return TRUE;
}

const SondeCliCommand sonde_cli_complete = {
    .name = "complete",
    .usage = "-- WORD…",
    .summary = "List what the last word of a command line could be",
    .examples = "sonde complete -- report app.sonde ''",
    .min_operands = 1,
    .max_operands = INT_MAX,
    .takes = SONDE_TAKES_COMMAND,
    .run = run,
    .is_internal = true,
};
