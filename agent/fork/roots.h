/* roots.h: hears the roots from the JVM's own heap walk, which goes on in the child, and marks
 * from them. Only the JVM knows which slots of a frame hold references. */
#pragma once

#include <jvmti.h>

#include <sonde/graph.h>

/* What a jvmtiHeapReferenceCallback is told. */
typedef struct {
    jvmtiHeapReferenceKind kind;
    const jvmtiHeapReferenceInfo *info;
    jlong size;
    const jlong *tag;
} SondeReport;

/* Returns what the callback should return, or JVMTI_VISIT_ABORT when all is marked. */
jint sonde_roots_hear(const SondeReport *report);

/* Writes the roots, and the threads' stacks as the traces from 1 up. */
void sonde_roots_write(SondeGraphWriter *writer);
