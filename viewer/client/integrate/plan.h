/* plan.h: what hosts build their plans from. */
#pragma once

#include <sonde/integrate.h>
#include <sonde/refuse.h>

typedef struct {
    char *path;
    GBytes *before, *after; /* nullptr where there is no file */
    bool is_text;
    bool with_folder; /* its folder comes and goes with it */
} SondeEdit;

struct SondePlan {
    GArray *edits; /* of SondeEdit, in the order of their making */
    char *advice;
};

/* Leaves `*bytes` nullptr if there is no such file. */
gboolean sonde_plan_read(const char *path, GBytes **bytes, GError **error);

/* Copies what it keeps. An edit that changes nothing is left out. */
void sonde_plan_add(SondePlan *plan, const SondeEdit *edit);

/* Our lines in a file whose comments start with #, and a file of ours that lies beside it. */
typedef struct {
    const char *path;
    const char *lines;    /* nullptr takes the block and the companion out */
    const char *prologue; /* more lines, if the file is ours alone; may be nullptr */
    const char *companion_name;
    const char *companion_source; /* nullptr if it is not needed */
} SondeBlockEdit;

gboolean sonde_plan_block(SondePlan *plan, const SondeBlockEdit *edit, GError **error);

/* "-agentpath:AGENT=OPTIONS", to be freed. */
char *sonde_plan_agent_flag(const char *agent, const char *options, GError **error);

bool sonde_folder_has(const char *folder, const char *name);

extern const SondeHost sonde_tomcat_host, sonde_systemd_host, sonde_eclipse_host;
