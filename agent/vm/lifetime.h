/* lifetime.h: when a class's memory may have become another's.
 *
 * The epoch moves on when classes are unloaded. A Method that was in use at some
 * epoch stays the same for the rest of it. */
#pragma once

#include <jni.h>

#include <sonde/base.h>

void sonde_lifetime_init(JNIEnv *jni);

/* Signal-safe. */
uint64_t sonde_methods_epoch(void);

/* Whether the address is in the archive of shared classes, whose memory is never reused. */
bool sonde_metadata_is_shared(uintptr_t address);

/* Whether one of the JVM's own loaders keeps the class for good. May say no when it does. */
bool sonde_klass_is_permanent(uintptr_t klass);
