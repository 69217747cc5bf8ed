/* classes.h: the names of the classes that are allocated, found cheaply on the allocating thread.
 */
#pragma once

#include <jvmti.h>

#include <sonde/base.h>

typedef struct SondeAllocatedClass SondeAllocatedClass;

/* From a JVMTI callback. `site` is any number that usually goes with one class. The result must be
 * passed to sonde_allocated_class_label() once. nullptr stands for a class that is not known. */
SondeAllocatedClass *sonde_allocated_class(jvmtiEnv *jvmti, JNIEnv *jni, jclass class,
                                           uint64_t site);

/* A string of the recorder's dictionary. For the agent's thread. */
uint32_t sonde_allocated_class_label(SondeAllocatedClass *class);
