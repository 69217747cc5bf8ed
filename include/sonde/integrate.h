/* integrate.h: sets a host up to start its JVMs with the agent, and undoes that. */
#pragma once

#include <gio/gio.h>

/* Changes to files, which are made all together or not at all. */
typedef struct SondePlan SondePlan;

typedef struct {
    const char *where;
    const char *options; /* the agent's, as after -agentpath; may be empty */
    bool undo;
} SondeIntegration;

typedef struct {
    const char *name, *title;
    const char *where; /* what to give for it */
    gboolean (*plan)(SondePlan *plan, const SondeIntegration *request, GError **error);
} SondeHost;

extern const SondeHost *const sonde_hosts[]; /* ends with nullptr */

/* Reads the host's files, and changes nothing. */
SondePlan *sonde_integrate(const SondeHost *host, const SondeIntegration *request, GError **error);
void sonde_plan_free(SondePlan *plan); /* accepts nullptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondePlan, sonde_plan_free)

bool sonde_plan_is_empty(const SondePlan *plan);
/* The lines that go and come in each file, to be freed. */
char *sonde_plan_describe(const SondePlan *plan);
/* What the user must do for the change to take effect. */
const char *sonde_plan_advice(const SondePlan *plan);

gboolean sonde_plan_apply(SondePlan *plan, GError **error);
