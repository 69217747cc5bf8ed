/* who.h: a thread, platform or virtual, as records name it. */
#pragma once

#include <jvmti.h>

#include "vm/threads.h"

#define SONDE_VIRTUAL_KEY (UINT64_C(1) << 62)

typedef struct {
    uint64_t key;  /* the registry's, or SONDE_VIRTUAL_KEY and the thread's id; 0 for nobody */
    char name[88]; /* of a virtual thread */
} SondeWho;

static inline bool sonde_who_is_virtual(const SondeWho *who)
{
    return who->key & SONDE_VIRTUAL_KEY;
}

/* Call from `start`, before the others. */
void sonde_who_init(JNIEnv *jni);

/* Whether a virtual thread is on this carrier, which must be the calling thread or be held (see
 * look.h). If so, and only then, `who` becomes that one. Signal-safe; may change errno. */
bool sonde_who_is_mounted(uintptr_t java_thread, SondeWho *who);

void sonde_who_of_virtual(JNIEnv *jni, jthread thread, SondeWho *who);

/* The calling thread, from a JVMTI callback or a native method. Returns its carrier, or nullptr if
 * the registry does not know that. */
SondeVmThread *sonde_who_am_i(JNIEnv *jni, jthread self, SondeWho *who);
/* Only the key, which is quicker. */
uint64_t sonde_who_key(JNIEnv *jni, jthread self);

/* The rest is for the agent's thread. */

/* A thread of the recorder's dictionary; 0 for nobody. Where virtual threads come by the thousand,
 * the later ones share one entry. */
uint32_t sonde_who_id(JNIEnv *jni, const SondeWho *who);

/* What to call a virtual thread: its name, or its id if it has none. Returns `out`. */
const char *sonde_who_title(const SondeWho *who, char *out, size_t size);

/* The entry for the virtual threads that are summed up by stack. */
uint32_t sonde_who_parked_id(void);
