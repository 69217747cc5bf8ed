#include <errno.h>

#include <sonde/jvms.h>

#include "dial.h"
#include "inside.h"
#include "jvm.h"

enum {
    PID,
    NAME,
    AGENT,
    USER,
    VERSION,
    UPTIME,
    CONTAINER,
    MAIN,
    UID,
};

static const SondeColumn columns[] = {
    [PID] = {"pid", "PID", SONDE_COLUMN_INTEGER, SONDE_COLUMN_KEY},
    [NAME] = {"name", "Name", SONDE_COLUMN_TEXT},
    [AGENT] = {"agent", "Agent", SONDE_COLUMN_BOOLEAN},
    [USER] = {"user", "User", SONDE_COLUMN_TEXT},
    [VERSION] = {"version", "Java", SONDE_COLUMN_TEXT},
    [UPTIME] = {"uptime_ns", "Uptime", SONDE_COLUMN_DURATION},
    [CONTAINER] = {"container", "Container", SONDE_COLUMN_TEXT},
    [MAIN] = {"main", "Main Class", SONDE_COLUMN_TEXT, SONDE_COLUMN_DETAIL},
    [UID] = {"uid", "UID", SONDE_COLUMN_INTEGER, SONDE_COLUMN_DETAIL},
};

static void add_row(SondeTable *table, const SondeJvm *jvm)
{
    const SondeProcess *process = &jvm->process;
    SondeCell *cells = sonde_table_add(table, nullptr)->cells;
    g_autofree char *name = nullptr;

    SONDE_AUTO_FD int agent = sonde_dial(process, &name);
    if (agent >= 0 || errno == ENOENT)
        cells[AGENT].number = agent >= 0;

    g_autofree char *user = sonde_process_user(process);
    g_autofree char *container = sonde_process_container(process);
    cells[PID].number = process->pid;
    cells[NAME].text = sonde_table_text(table, name ? name : jvm->main);
    cells[USER].text = sonde_table_text(table, user);
    cells[VERSION].text = sonde_table_text(table, jvm->version);
    cells[UPTIME].number = sonde_process_uptime_ns(process->pid);
    cells[CONTAINER].text = sonde_table_text(table, container);
    cells[MAIN].text = sonde_table_text(table, jvm->main);
    cells[UID].number = process->uid;
}

static int parse_pid(const char *text)
{
    guint64 pid;
    return g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT, &pid, nullptr) ? (int)pid : 0;
}

SondeTable *sonde_jvms_list(void)
{
    SondeTable *table = sonde_table_new("ps", columns, G_N_ELEMENTS(columns));
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, nullptr);

    for (const char *entry; processes && (entry = g_dir_read_name(processes));) {
        int pid = parse_pid(entry);
        g_autoptr(SondeJvm) jvm = pid ? sonde_jvm_inspect(pid) : nullptr;
        if (jvm && jvm->kind != SONDE_JVM_NO)
            add_row(table, jvm);
    }
    if (sonde_table_count(table, nullptr) == 0)
        sonde_table_set_note(table, "No JVM is running on this machine.");
    return table;
}

typedef enum {
    NO_MATCH,
    PART,
    WHOLE,
} Match;

static Match match_text(const char *text, const char *folded_name)
{
    g_autofree char *folded = g_utf8_casefold(text, -1);
    const char *dot = strrchr(folded, '.');

    if (g_str_equal(folded, folded_name) || (dot && g_str_equal(dot + 1, folded_name)))
        return WHOLE;
    return strstr(folded, folded_name) ? PART : NO_MATCH;
}

static Match match_row(const SondeCell *cells, const char *folded_name)
{
    if (g_str_equal(cells[MAIN].text, "org.apache.catalina.startup.Bootstrap") &&
        g_str_equal(folded_name, "tomcat"))
        return WHOLE;
    return MAX(match_text(cells[NAME].text, folded_name),
               match_text(cells[MAIN].text, folded_name));
}

void sonde_jvms_offer(GString *list, int pid, const char *name)
{
    g_string_append_printf(list, "\n  %d  %s", pid, name);
}

char **sonde_jvms_offered(const char *message)
{
    g_autoptr(GRegex) line = g_regex_new("\n  (\\d+)  (.*)", 0, 0, nullptr);
    g_autoptr(GStrvBuilder) offered = g_strv_builder_new();
    g_autoptr(GMatchInfo) match = nullptr;

    for (g_regex_match(line, message, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, nullptr)) {
        g_autofree char *pid = g_match_info_fetch(match, 1), *name = g_match_info_fetch(match, 2);
        g_strv_builder_add_many(offered, pid, name, nullptr);
    }
    return g_strv_builder_end(offered);
}

static int find_by_name(const char *name, GError **error)
{
    g_autoptr(SondeTable) table = sonde_jvms_list();
    g_autoptr(GString) candidates = g_string_new(nullptr);
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *folded = g_utf8_casefold(valid, -1);
    int counts[WHOLE + 1] = {}, pids[WHOLE + 1] = {};

    for (unsigned i = 0; *name && i < sonde_table_count(table, nullptr); i++) {
        const SondeCell *cells = sonde_table_row(table, nullptr, i)->cells;
        Match match = match_row(cells, folded);
        counts[match]++;
        pids[match] = (int)cells[PID].number;
        if (match != NO_MATCH) {
            sonde_jvms_offer(candidates, pids[match], cells[NAME].text);
            g_string_append_printf(candidates, " (%s)", cells[USER].text);
        }
    }

    /* A whole name wins, or "shop" could never be told from "shop-admin". */
    Match best = counts[WHOLE] ? WHOLE : PART;
    if (counts[best] == 1)
        return pids[best];
    if (counts[best] == 0)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                    "No JVM has “%s” in its name. “sonde ps” lists them.", valid);
    else
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                    "Several JVMs match “%s”. Give one of these pids:%s", valid, candidates->str);
    return 0;
}

int sonde_jvms_find(const char *name, GError **error)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(name));
    if (!*trimmed || trimmed[strspn(trimmed, "0123456789")])
        return find_by_name(trimmed, error);

    SondeProcess process;
    if (!sonde_process_read(parse_pid(trimmed), &process)) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                    "There is no process %s. “sonde ps” lists the JVMs.", trimmed);
        return 0;
    }
    /* `top -H` shows the ids of threads. */
    return process.leader_pid;
}
