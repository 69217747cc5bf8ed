/* transcode.h: turns the dump that this JVM wrote into an object graph. */
#pragma once

#include <sonde/graph.h>

#include "dump.h"
#include "origins.h"
#include "true-sizes.h"

/* A dump tells its objects' ids to nobody. So the followed objects are put in an array that starts
 * with itself, which sonde_transcode() knows again and leaves out. Returns a local reference to
 * hold during the dump, or nullptr. */
jobject sonde_transcode_roll(JNIEnv *jni, const SondeOrigins *origins);

typedef struct {
    SondeDump dump;
    SondeTrueSizes sizes;
    SondeOrigins origins;
} SondeTranscoding;

/* Writes the whole graph. Returns 0, or a negative errno and perhaps a message. */
int sonde_transcode(SondeCall *call, const SondeTranscoding *input, SondeGraphWriter *writer,
                    SondeError *error);
