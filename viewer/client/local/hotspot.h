/* hotspot.h: HotSpot's attach mechanism, as jcmd uses it. */
#pragma once

#include "jvm.h"

/* Returns a connection to the JVM's attach listener, which is started if need be; or -1. */
int sonde_hotspot_connect(const SondeJvm *jvm, GCancellable *cancel, GError **error);

/* Asks for a library to be loaded as an agent. A connection serves one request. */
gboolean sonde_hotspot_load(int fd, int pid, const char *library, const char *options,
                            GCancellable *cancel, GError **error);
