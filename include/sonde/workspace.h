/* workspace.h: a folder of sessions, each with its targets, its settings and its runs.
 *
 * The key file is the only state. Each change locks the folder, reads the file, edits it and
 * replaces it whole, so comments survive, and so do the changes of other processes. Nothing here
 * runs a command of the workspace. docs/workspaces.md describes the file. */
#pragma once

#include <sonde/profile.h>
#include <sonde/table.h>

#define SONDE_WORKSPACE_FILE "sonde-workspace.ini"

/* In all of these, a text that is not set is nullptr. A target has either `command` or `jvm`. */
typedef struct {
    char *name;
    char *command;                /* words, quoted as in a shell */
    char *folder;                 /* relative to the workspace */
    char *environment;            /* words of the form NAME=VALUE, quoted likewise */
    char *jvm, *via, *token_file; /* as in SondeTarget */
    char *duration;
} SondeSessionTarget;

/* The figures that are kept with each run, so that its history needs no snapshots. */
enum {
    SONDE_N_RUN_FIGURES = 3 + SONDE_N_MEASURES
};
extern const SondeColumn sonde_run_figures[SONDE_N_RUN_FIGURES];

typedef struct {
    char *id;
    char *session, *target, *name, *note;
    char *date;                           /* ISO 8601 */
    char *commit;                         /* ends in "-dirty" if there were changes that it lacks */
    char *status;                         /* the command's exit status */
    int64_t figures[SONDE_N_RUN_FIGURES]; /* may be SONDE_UNKNOWN */
} SondeRun;

typedef struct {
    char *name;
    char *record;       /* the agent's options, as after -agentpath */
    GPtrArray *targets; /* of SondeSessionTarget */
    GPtrArray *runs;    /* of SondeRun, oldest first */
} SondeSession;

typedef struct {
    char *folder; /* absolute */
    GPtrArray *sessions;
} SondeWorkspace;

/* `path` is the folder or its key file. */
bool sonde_is_workspace(const char *path);
char *sonde_workspace_folder(const char *path); /* absolute; to be freed */
SondeWorkspace *sonde_workspace_open(const char *path, GError **error);
void sonde_workspace_free(SondeWorkspace *workspace); /* accepts nullptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeWorkspace, sonde_workspace_free)

/* The errors list what there is. A nullptr name stands for the only one. */
SondeSession *sonde_workspace_session(const SondeWorkspace *workspace, const char *name,
                                      GError **error);
SondeSessionTarget *sonde_session_target(const SondeSession *session, const char *name,
                                         GError **error);
/* The runs with that id or name, or else with a commit that starts so. Free the array. */
GPtrArray *sonde_session_runs(const SondeSession *session, const char *name, GError **error);

/* The sessions with their targets, and the runs of one session, the latest first. */
SondeTable *sonde_workspace_table(const SondeWorkspace *workspace);
SondeTable *sonde_session_table(const SondeSession *session);

/* Where a run's snapshot is, to be freed. */
char *sonde_run_path(const char *folder, const char *id);

/* Saves a session's name and settings, and a target if that is not nullptr. The old names are
 * nullptr for what is new. The folder and its key file are made if need be. */
gboolean sonde_workspace_save(const char *folder, const char *old_name, const SondeSession *session,
                              const char *old_target, const SondeSessionTarget *target,
                              GError **error);
/* Removes a target, or with nullptr the session and all its runs. */
gboolean sonde_workspace_remove(const char *folder, const char *session, const char *target,
                                GError **error);

/* A run that starts now, in `code_folder`, with a new id. It makes the folder for its snapshot. */
SondeRun *sonde_run_new(const char *folder, const char *code_folder, GError **error);
void sonde_run_free(SondeRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeRun, sonde_run_free)
void sonde_run_measure(SondeRun *run, SondeProfile *profile);

/* Adds the run, or replaces the one with its id. */
gboolean sonde_workspace_save_run(const char *folder, const SondeRun *run, GError **error);
/* Deletes its snapshot too. */
gboolean sonde_workspace_remove_run(const char *folder, const char *id, GError **error);

/* The inverse of g_shell_parse_argv(), to be freed. Only the words that need it are quoted. */
char *sonde_join_words(const char *const *words);
