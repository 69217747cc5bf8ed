/* sampler.h: the two ways to sample running threads. Only for the agent's thread. */
#pragma once

#include <jni.h>

#include <sonde/model.h>

typedef struct {
    int64_t interval_ns;
    bool may_use_perf;
} SondeSampling;

typedef struct {
    int (*start)(JNIEnv *jni, SondeSampling sampling, SondeError *error);
    void (*stop)(JNIEnv *jni, bool exiting);
    void (*drain)(JNIEnv *jni);
    /* For the summary. */
    const char *(*describe)(void);
} SondeSampler;

/* Interrupts each thread as it uses CPU time, and walks its stack. */
extern const SondeSampler sonde_signal_sampler;
/* Asks JVMTI for the stacks of Java threads, which it gives only at safepoints. */
extern const SondeSampler sonde_jvmti_sampler;

/* Record a sample and count it for the summary. The first fills in the stack. */
void sonde_cpu_record(JNIEnv *jni, SondeSample *sample, const uint64_t *words, size_t n_words);
void sonde_cpu_record_lost(SondeSample sample);

/* For time in which no sample fell. */
void sonde_cpu_record_unsampled(SondeSample sample);
