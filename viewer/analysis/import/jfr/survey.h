/* survey.h: the first pass over each chunk, which needs nothing of the profile. Worker threads make
 * it for the next few chunks while the importer reads the current one. */
#pragma once

#include "importer.h"

typedef struct {
    JfrChunk chunk;
    bool described;
    const uint8_t *damage;  /* the first, or nullptr */
    GArray *early, *events; /* the offsets, as uint32_t, of the events that have a handler */
    GArray *meanings;       /* of JfrMeaning */
} JfrSurvey;

typedef struct JfrSurveyor JfrSurveyor;

/* Only handlers that give some of `wanted` are used. */
JfrSurveyor *jfr_surveyor_new(const uint8_t *file, const uint8_t *end, unsigned wanted);
/* The next chunk, which lasts until the next call; nullptr at the end. */
JfrSurvey *jfr_surveyor_next(JfrSurveyor *surveyor);
void jfr_surveyor_free(JfrSurveyor *surveyor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JfrSurveyor, jfr_surveyor_free)
