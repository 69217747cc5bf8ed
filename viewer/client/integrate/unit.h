/* unit.h: a systemd service's files, as far as a drop-in must know them. */
#pragma once

#include <glib.h>

#define SONDE_DROP_IN "sonde.conf"

typedef struct {
    char *name;    /* "shop.service" */
    char *folder;  /* where our drop-in goes */
    GString *text; /* the unit, the other drop-ins and their environment files */
} SondeUnitFiles;

/* `where` is a unit's name or file. For an undo, the unit itself may be gone. */
SondeUnitFiles *sonde_unit_read(const char *where, bool undo, GError **error);
void sonde_unit_free(SondeUnitFiles *unit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeUnitFiles, sonde_unit_free)

/* Whether the last value of a key matches a regular expression. */
bool sonde_unit_has(const SondeUnitFiles *unit, const char *key, const char *value);
