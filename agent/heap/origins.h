/* origins.h: where and when the objects that `alloc` follows were made, copied for one capture. */
#pragma once

#include <jni.h>

#include <sonde/graph.h>

typedef struct {
    jweak object; /* nullptr for one that is followed by its address */
    uintptr_t address;
    uint32_t first_frame, n_frames;
    uint32_t collections_survived;
    int64_t age_ns;
} SondeOrigin;

typedef struct {
    SONDE_ARRAY(SondeOrigin) objects;
    SONDE_ARRAY(SondeGraphFrame) frames;
    size_t n_weak; /* those come first */
    int64_t time_ns;
} SondeOrigins;

/* Takes those that have a weak reference. Any Java thread. Without memory, it takes what it can. */
void sonde_origins_take(SondeOrigins *origins);
/* Adds the objects that are followed by their address. A collection may move them, so call this
 * just before a fork, or just after a dump. */
void sonde_origins_add_placed(SondeOrigins *origins);
void sonde_origins_clear(JNIEnv *jni, SondeOrigins *origins);

/* Writes the stack and the age of the nth object, which has that id. Allocates nothing. */
void sonde_origins_write(const SondeOrigins *origins, size_t nth, uint64_t id,
                         SondeGraphWriter *writer);

/* The texts of a frame in the recorder's dictionary. For the agent's thread. */
SondeGraphFrame sonde_graph_frame_of(uint32_t id);
