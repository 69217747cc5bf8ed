/* file.h: how a workspace is laid out in its key file. */
#pragma once

#include <sonde/refuse.h>
#include <sonde/workspace.h>

enum {
    SONDE_WORKSPACE_FORMAT = 1
};

/* A key, and the place of its text in a struct. */
typedef struct {
    const char *key;
    size_t offset;
} SondeKey;

/* Each ends with a nullptr key. */
extern const SondeKey sonde_target_keys[], sonde_run_keys[];

static inline char **sonde_key_text(const SondeKey *key, const void *object)
{
    return (char **)((const char *)object + key->offset);
}

/* A group, and a key in it. Both may be nullptr. */
typedef struct {
    const char *group, *key;
} SondeKeyPlace;

/* The first line that cannot be read or that has the place, from 1; or 0. */
unsigned sonde_workspace_line(const char *text, size_t size, const SondeKeyPlace *place);

GKeyFile *sonde_workspace_read(const char *folder, GError **error);
/* Checks all of it. */
SondeWorkspace *sonde_workspace_parse(const char *folder, GKeyFile *file, GError **error);

gboolean sonde_workspace_check_session(const SondeSession *session, GError **error);
gboolean sonde_workspace_check_target(const SondeSessionTarget *target, GError **error);
gboolean sonde_workspace_check_run(const SondeRun *run, GError **error);
