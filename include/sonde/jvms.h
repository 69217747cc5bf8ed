/* jvms.h: the JVMs that run on this machine. */
#pragma once

#include <gio/gio.h>

#include <sonde/table.h>

/* The `ps` view: pid, name, agent, and what else is known of each. It disturbs no process. */
SondeTable *sonde_jvms_list(void);

/* Returns the pid that a pid or a unique part of a name stands for, or 0. An ambiguous name's
 * error lists the candidates. */
int sonde_jvms_find(const char *name, GError **error);

/* Appends a JVM to the list that ends such an error, on this machine or another. */
void sonde_jvms_offer(GString *list, int pid, const char *name);
/* The pids and names of that list in turn, to be freed; empty if the message has none. */
char **sonde_jvms_offered(const char *message);

/* Connects to the agent in that process, and checks that the process is what answers. Returns the
 * socket, or -1; G_IO_ERROR_NOT_CONNECTED means that it has no agent. */
int sonde_jvms_dial(int pid, GError **error);

/* Loads the agent into that JVM, or gives these options to the one that is there. `options` is a
 * list as after -agentpath, or nullptr. A process is signalled only if that is known to be safe. */
gboolean sonde_jvms_attach(int pid, const char *options, GCancellable *cancel, GError **error);
