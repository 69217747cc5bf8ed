/* diagnostics.h: the JVM's own dumper and diagnostic commands, from a slow command's thread.
 * Each returns 0, or a negative errno and a message. */
#pragma once

#include <jni.h>

#include <sonde/base.h>

/* Collects the garbage, and writes HPROF to a new file whose name ends in ".hprof". */
int sonde_jvm_dump_heap(JNIEnv *jni, const char *path, SondeError *error);

/* Runs a command as jcmd would. The output is to be freed. */
int sonde_jvm_command(JNIEnv *jni, const char *command, char **output, SondeError *error);
