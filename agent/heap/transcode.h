/* transcode.h: turns the dump that this JVM wrote into an object graph. */
#pragma once

#include <sonde/graph.h>

#include "dump.h"
#include "true-sizes.h"

/* Writes the whole graph. Returns 0, or a negative errno and perhaps a message. */
int sonde_transcode(SondeCall *call, const SondeDump *dump, const SondeTrueSizes *sizes,
                    SondeGraphWriter *writer, SondeError *error);
