/* jvm.h: what can be learnt about a running JVM without touching it. */
#pragma once

#include "process.h"

typedef enum {
    SONDE_JVM_NO,
    SONDE_JVM_HOTSPOT,
    SONDE_JVM_OPENJ9,
    SONDE_JVM_PROBABLY, /* another user's, known by its threads' names */
} SondeJvmKind;

typedef struct {
    SondeProcess process;
    SondeJvmKind kind;
    bool uses_musl;
    char *main;    /* its main class, module or jar */
    char *version; /* "17.0.9", or nullptr */
    char **flags;  /* from its command line, its environment and its counters */

    /* From its performance counters, which a flag can hide: 1, 0, or -1 if unknown. */
    int allows_attach, has_started;
} SondeJvm;

/* Returns nullptr if there is no such process. If it is no JVM, only `process` is filled in. */
SondeJvm *sonde_jvm_inspect(int pid);
void sonde_jvm_free(SondeJvm *jvm);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeJvm, sonde_jvm_free)

/* Whether -XX:+NAME or -XX:-NAME came last among its flags: 1, 0, or -1 for neither. */
int sonde_jvm_flag(const SondeJvm *jvm, const char *name);
bool sonde_jvm_reduces_signals(const SondeJvm *jvm); /* -Xrs */
