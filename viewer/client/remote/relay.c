/* relay.c: the far end of a pipe, which joins standard input and output to a local agent. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>

#include <glib-unix.h>

#include <sonde/jvms.h>

#include "remote.h"

static void copy(int from, int to)
{
    char buffer[1 << 16];
    ssize_t n;

    while ((n = TEMP_FAILURE_RETRY(read(from, buffer, sizeof buffer))) > 0 &&
           sonde_write_all(to, buffer, n) == 0)
        continue;
}

static void *copy_requests(void *data)
{
    int agent = GPOINTER_TO_INT(data);

    copy(STDIN_FILENO, agent);
    shutdown(agent, SHUT_RDWR);
    return nullptr;
}

static void ask_for_name(GError **error)
{
    g_autoptr(SondeTable) table = sonde_jvms_list();
    g_autoptr(GString) list = g_string_new(nullptr);
    int pid = sonde_table_find_column(table, "pid"), name = sonde_table_find_column(table, "name");

    for (unsigned i = 0; i < sonde_table_count(table, nullptr); i++) {
        const SondeCell *cells = sonde_table_row(table, nullptr, i)->cells;
        sonde_jvms_offer(list, (int)cells[pid].number, cells[name].text);
    }
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, "%s%s",
                list->len ? "Add “/” and the pid or name of one of these JVMs:"
                          : "No JVM is running there.",
                list->str);
}

bool sonde_client_relay(const SondeTarget *target)
{
    g_autoptr(GError) error = nullptr;
    SondeLink link = {};

    signal(SIGPIPE, SIG_IGN);
    if (!*target->name)
        ask_for_name(&error);
    if (error || !sonde_link_open(target, &link, nullptr, &error)) {
        g_autofree char *escaped = g_strescape(error->message, nullptr);
        dprintf(STDOUT_FILENO, "\n" SONDE_RELAY_FAILED "%d %s\n",
                error->domain == G_IO_ERROR ? error->code : G_IO_ERROR_FAILED, escaped);
        return false;
    }

    g_unix_set_fd_nonblocking(link.fd, FALSE, nullptr);
    dprintf(STDOUT_FILENO, "\n" SONDE_RELAY_READY "%d %s\n", link.pid,
            link.attached ? "attached" : "found");
    g_thread_unref(g_thread_new("requests", copy_requests, GINT_TO_POINTER(link.fd)));
    copy(link.fd, STDOUT_FILENO);
    return true;
}
