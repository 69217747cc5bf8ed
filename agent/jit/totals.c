/* totals.c: the JIT's counters, which cost nothing to read. */
#include "collector.h"
#include "recorder.h"
#include "vm/counters.h"
#include "vm/vmstructs.h"

static struct {
    const char *gauge, *name;
    SondeCounter counter;
} totals[] = {
    {"jit_compile_ns", "java.ci.totalTime"},
    {"jit_compilations", "sun.ci.totalCompiles"},
    {"jit_osr_compilations", "sun.ci.osrCompiles"},
    {"jit_failed_compilations", "sun.ci.totalBailouts"},
};

static const volatile bool *uses_compiler;

static int start(JNIEnv *jni, const SondeOptions *options, SondeError *error)
{
    uses_compiler = sonde_vm_flag("UseCompiler");
    return 0;
}

static void tick(JNIEnv *jni)
{
    for (size_t i = 0; i < SONDE_COUNT(totals); i++) {
        /* The compilers start after the agent does. */
        if (!totals[i].counter)
            totals[i].counter = sonde_vm_counter("%s", totals[i].name);
        if (totals[i].counter)
            sonde_recorder_gauge(totals[i].gauge, *totals[i].counter);
    }
    /* The JVM clears the flag when it gives up compiling for want of room. */
    if (uses_compiler && !*uses_compiler && sonde_counter_read(totals[0].counter) > 0)
        sonde_recorder_property("jit_stopped", "true");
}

const SondeCollector sonde_jit_totals_collector = {
    .name = "jit_totals",
    .always_on = true,
    .start = start,
    .tick = tick,
};
