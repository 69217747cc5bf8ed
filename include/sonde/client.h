/* client.h: a connection to an agent.
 *
 * Every call waits for its answer, so the window makes them on worker threads. One thread uses a
 * client at a time; open a second one to give commands while the first is watching. After a
 * cancelled call or a lost connection, the client can only be freed. */
#pragma once

#include <sonde/profile.h>

typedef struct SondeClient SondeClient;

/* A JVM, as the user named it. */
typedef struct {
    /* A pid, a unique part of a main class or name, HOST:PORT, or ssh://[USER@]HOST/PID-OR-NAME. */
    const char *name;
    bool attach;            /* load the agent if it is not there */
    const char *options;    /* attach with these, even if it is there; may be nullptr */
    const char *token_file; /* for HOST:PORT; may be nullptr */
    const char *via;        /* a command that runs its arguments where the JVM is; may be nullptr */
} SondeTarget;

typedef struct {
    int pid;
    char *name;
    char *version;
    uint64_t instance;
    bool attached; /* this connection loaded or woke it */
} SondeAgentInfo;

SondeClient *sonde_client_connect(const SondeTarget *target, GCancellable *cancel, GError **error);
void sonde_client_free(SondeClient *client); /* accepts nullptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeClient, sonde_client_free)

const SondeAgentInfo *sonde_client_agent(const SondeClient *client);

typedef struct {
    const char *command;          /* one of the agent's commands.def */
    const char *const *arguments; /* "KEY" or "KEY=VALUE"; ends with nullptr; may be nullptr */
    const SondeProgress *progress;
    /* Takes the data blocks that come before the reply. May be nullptr. */
    gboolean (*block)(void *data, const SondeBlockView *block, GError **error);
    void *data;
    /* For a command that follows the recording: it ends when `finish` is cancelled, or this long
     * after its first progress message. They may be nullptr and 0. */
    GCancellable *finish;
    int64_t duration_ns;
} SondeRequest;

/* Returns the answers as keys and values in turn, to be freed with g_strfreev(). */
char **sonde_client_call(SondeClient *client, const SondeRequest *request, GCancellable *cancel,
                         GError **error);

/* Gets all that the agent has recorded up to now. */
SondeProfile *sonde_client_fetch(SondeClient *client, GCancellable *cancel, GError **error);

/* The same with the heap's object graph, for which the agent stops the application. */
SondeProfile *sonde_client_fetch_heap(SondeClient *client, const SondeProgress *progress,
                                      GCancellable *cancel, GError **error);

/* Feeds the profile with the agent's history after the profile's sequence, then with each new
 * flush, and calls `changed` on this thread. It may replace the profile, as sonde_profile_compact()
 * does. Returns TRUE when the application has ended or the agent was detached, and FALSE when
 * cancelled or when the connection is lost. */
gboolean sonde_client_watch(SondeClient *client, SondeProfile **profile,
                            void (*changed)(void *data), void *data, GCancellable *cancel,
                            GError **error);

typedef struct {
    const char *kind;             /* "performance", "memory" or "hprof"; nullptr for the first */
    const char *name;             /* may be nullptr */
    const char *const *arguments; /* for the agent's command of that kind; may be nullptr */
    const char *path;
    bool overwrite;
    const SondeProgress *progress;
} SondeSnapshotRequest;

/* The file appears only once it is whole. */
gboolean sonde_client_save(SondeClient *client, const SondeSnapshotRequest *request,
                           GCancellable *cancel, GError **error);

/* The command that starts modes, follows the recording from now on, and at its end leaves the JVM
 * as this client found it. */
const char *sonde_client_session_command(const SondeClient *client);

typedef struct {
    SondeSnapshotRequest file; /* its arguments are the modes and their options; it has no kind */
    int64_t duration_ns;       /* 0 for no limit */
    GCancellable *finish;      /* saves early; may be nullptr */
} SondeRecordRequest;

/* Starts the modes, saves what comes until the time is up or the JVM ends, and leaves the JVM as it
 * was found. If the connection is lost, the file keeps what came, and `error` is still set. Returns
 * the agent's answers, as sonde_client_call() does. */
char **sonde_client_record(SondeClient *client, const SondeRecordRequest *request,
                           GCancellable *cancel, GError **error);

/* Serves a client that came through ssh:// or `via`, on standard input and output. An error goes to
 * that client. */
bool sonde_client_relay(const SondeTarget *target);

/* Whether a SOURCE that the user typed names a file, as opposed to a JVM. */
bool sonde_source_is_file(const char *source);

/* A file of this installation, such as "bin/sonde", and its agent. To be freed. */
char *sonde_installed_path(const char *name, GError **error);
char *sonde_agent_path(GError **error);

/* A JVM's flag as one word of JAVA_TOOL_OPTIONS, to be freed. */
char *sonde_tool_option_quote(const char *flag);
