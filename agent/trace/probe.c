#include "trace/probe.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "agent.h"
#include "bytecode/class-file.h"
#include "trace/contexts.h"
#include "trace/counters.h"
#include "trace/sites.h"
#include "trace/steps.h"

#define PROBES_PER_BURST 32
#define WARMING_BURSTS 1500
#define MEASURED_BURSTS 40
#define MAX_WARMING_NS (30 * SONDE_MS)
#define MAX_CALIBRATIONS 60

static const uint8_t class_file[] = {
#embed SONDE_CLASS_FILE
};

static jclass probe;
static jmethodID exercise, link_natives;
static atomic_bool is_linked; /* until then, the native methods do nothing */

/* The JVM finds these by name. RegisterNatives() on a class of java.base would make it print a
 * warning on the application's standard output. */
#define NATIVE(Type, name, ...)                                                                    \
    JNIEXPORT Type JNICALL Java_java_lang_SondeProbe_##name(JNIEnv *jni, jclass class, __VA_ARGS__)

NATIVE(void, countInC, jlong tid, jint site)
{
    if (is_linked)
        sonde_counters_count(tid, site);
}

NATIVE(jint, attach, jobject thread, jlong tid, jboolean is_virtual)
{
    return is_linked ? sonde_contexts_attach(jni, thread, tid, is_virtual) : 0;
}

NATIVE(jlong, enterInC, jint context, jint node, jint site)
{
    return is_linked ? sonde_step_enter(jni, sonde_context(context), node, site) : 0;
}

NATIVE(void, exitInC, jlong token, jboolean abandons)
{
    if (is_linked)
        sonde_step_exit(token, abandons);
}

NATIVE(void, lineInC, jlong token, jint nth, jint visits)
{
    if (is_linked)
        sonde_step_line(token, nth, visits);
}

/* Puts this JDK's names in place of the stand-ins that the probe was compiled against. */
static SondeRewriteResult adapt(SondeBytes *out)
{
    int java = sonde_agent_java_version();
    char base[24];
    snprintf(base, sizeof base, "%" PRIdPTR, (intptr_t)sonde_arena);
    const char *const pairs[] = {
        "sonde/probe/Probe",
        SONDE_PROBE_CLASS,
        "sonde/probe/BASE",
        base,
        "sonde/probe/Carrier",
        "java/lang/Thread",
        "currentCarrierThread",
        java >= 19 ? "currentCarrierThread" : "currentThread",
        "sonde/probe/Unsafe",
        java >= 9 ? "jdk/internal/misc/Unsafe" : "sun/misc/Unsafe",
        "sonde/probe/Hidden",
        java >= 13 ? "jdk/internal/vm/annotation/Hidden" : "java/lang/invoke/LambdaForm$Hidden",
        "sonde/probe/",
        java >= 9 ? "jdk/internal/vm/annotation/" : "java/lang/invoke/",
        nullptr,
    };
    SondeClassFile file;

    SondeRewriteResult result = sonde_class_file_open(&file, class_file, sizeof class_file);
    if (!result)
        result = sonde_class_file_write_renamed(&file, pairs, out);
    sonde_class_file_close(&file);
    return result;
}

int sonde_probe_define(JNIEnv *jni, SondeError *error)
{
    if (probe)
        return 0;

    SondeBytes bytes = {};
    jclass class = adapt(&bytes) ? nullptr
                                 : (*jni)->DefineClass(jni, SONDE_PROBE_CLASS, nullptr,
                                                       (const jbyte *)bytes.items, bytes.n);
    free(bytes.items);

    /* This also initialises the class, which checks what it assumes of the JDK. */
    exercise = class ? (*jni)->GetStaticMethodID(jni, class, "exercise", "(IZI)V") : nullptr;
    link_natives = exercise ? (*jni)->GetStaticMethodID(jni, class, "link", "()V") : nullptr;
    probe = link_natives ? (*jni)->NewGlobalRef(jni, class) : nullptr;
    (*jni)->ExceptionClear(jni);
    return probe ? 0
                 : sonde_fail(error, -ENOTSUP,
                              "This JVM does not accept Sonde's probes, or has those of another "
                              "copy of the agent. Sample it with “cpu” instead.");
}

bool sonde_probe_link(JNIEnv *jni)
{
    if (!is_linked) {
        (*jni)->CallStaticVoidMethod(jni, probe, link_natives);
        is_linked = !(*jni)->ExceptionCheck(jni);
        (*jni)->ExceptionClear(jni);
    }
    return is_linked;
}

/* Returns the time for each probe. */
static double run_bursts(JNIEnv *jni, uint32_t site, int bursts)
{
    int64_t start_ns = sonde_now_ns();

    (*jni)->CallStaticVoidMethod(jni, probe, exercise, site, sonde_sites[site].n_lines > 0, bursts);
    (*jni)->ExceptionClear(jni);
    return (double)(sonde_now_ns() - start_ns) / (bursts * PROBES_PER_BURST);
}

/* Noise only ever adds, so the least is kept. */
static void measure(JNIEnv *jni, uint32_t site, double *least_ns)
{
    for (int i = 0; i < 3; i++) {
        double ns = run_bursts(jni, site, MEASURED_BURSTS);
        if (*least_ns == 0 || ns < *least_ns)
            *least_ns = ns;
    }
}

static void warm_up(JNIEnv *jni)
{
    int64_t deadline_ns = sonde_now_ns() + MAX_WARMING_NS;

    for (int n = 0; n < WARMING_BURSTS && sonde_now_ns() < deadline_ns; n += MEASURED_BURSTS) {
        run_bursts(jni, SONDE_SITE_ALWAYS_TIMED, 1);
        run_bursts(jni, SONDE_SITE_NEVER_TIMED, MEASURED_BURSTS);
        run_bursts(jni, SONDE_SITE_NEVER_TIMED_LINES, MEASURED_BURSTS);
    }
}

const SondeProbeCosts *sonde_probe_calibrate(JNIEnv *jni)
{
    static SondeProbeCosts costs;
    static int calibrations;

    /* In a full tree, the probes would take another path and count as the application's. */
    if (calibrations == MAX_CALIBRATIONS || sonde_arena->depth_limit == 0)
        return &costs;
    if (calibrations++ == 0)
        warm_up(jni);

    measure(jni, SONDE_SITE_NEVER_TIMED, &costs.call_ns);
    measure(jni, SONDE_SITE_NEVER_TIMED_LINES, &costs.line_ns);
    measure(jni, SONDE_SITE_ALWAYS_TIMED, &costs.clocked_call_ns);
    sonde_steps_set_cost(costs.clocked_call_ns / 2);
    return &costs;
}
