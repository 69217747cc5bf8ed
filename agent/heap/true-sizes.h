/* true-sizes.h: what HPROF leaves out: how the JVM lays objects out, and its classes' sizes. */
#pragma once

#include <jni.h>

#include <sonde/hprof.h>
#include <sonde/index.h>

typedef struct {
    SondeLayout layout;
    SondeIndex instances, classes; /* by the hash of a name */
} SondeTrueSizes;

void sonde_true_sizes_read(JNIEnv *jni, SondeTrueSizes *sizes);
void sonde_true_sizes_clear(SondeTrueSizes *sizes);

/* A size from one of the indexes; 0 if it is unknown, or if classes of that name differ in it. */
uint32_t sonde_true_size(const SondeIndex *index, const char *class_name);
