#include "trace/classes.h"

#include <errno.h>
#include <pthread.h>

#include <sonde/text.h>

#include "agent.h"
#include "trace/coverage.h"
#include "trace/probe.h"

/* Each batch stops the application once. */
#define BATCH 128
#define MAX_NAME 2048

#ifndef __GLIBC__ /* musl has one kind */
#define PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP PTHREAD_RWLOCK_INITIALIZER
#endif

static jvmtiEnv *jvmti;
static pthread_rwlock_t lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static SondeTraceFilter *filters[SONDE_N_PROBE_KINDS];

/* The JVM's own glue, which has no source; JDK 8 offers it, and crashes on taking it back. */
static bool is_glue(const char *name)
{
    static const char *const glue[] = {"*$$Lambda*", "java.lang.invoke.LambdaForm$*",
                                       "java.lang.SondeProbe", nullptr};
    const char *last = strrchr(name, '.');

    return sonde_any_pattern_matches(glue, name) || (last && last[1] >= '0' && last[1] <= '9');
}

static const char *why_untouchable(const char *name)
{
    static const char *const needed[] = {"java.lang.Object",
                                         "java.lang.Thread",
                                         "*.misc.Unsafe",
                                         "java.lang.*VirtualThread*",
                                         "jdk.internal.vm.Continuation*",
                                         nullptr};

    return sonde_any_pattern_matches(needed, name)
               ? "the probes or the switching of threads rest on it"
               : nullptr;
}

static void skip_class(const char *name, const char *reason)
{
    sonde_coverage_skip(&(SondeSkip){{name}, SONDE_SKIPPED_CLASS, .reason = reason});
}

/* A bridge would count each call a second time under the same name. */
static bool is_worth_probes(const SondeClassMethod *method)
{
    return method->code.at && !(method->access & SONDE_ACCESS_BRIDGE) &&
           strcmp(method->name, "$jacocoInit") != 0;
}

/* A class, and the filters that may want it. */
typedef struct {
    char name[MAX_NAME];
    SondeFilteredClass class;
    SondeTraceFilter *filters[SONDE_N_PROBE_KINDS];
} Candidate;

static bool consider(Candidate *candidate, const char *name, bool is_boot,
                     SondeTraceFilter *const *offered, size_t n_offered)
{
    bool is_wanted = false;

    sonde_class_name(name, candidate->name, sizeof candidate->name);
    candidate->class = (SondeFilteredClass){candidate->name, is_boot};
    if (is_glue(candidate->name))
        return false;
    for (size_t i = 0; i < SONDE_N_PROBE_KINDS; i++) {
        bool may = i < n_offered && sonde_trace_filter_may_take(offered[i], &candidate->class);
        candidate->filters[i] = may ? offered[i] : nullptr;
        is_wanted |= may;
    }
    return is_wanted;
}

/* The last filter that takes the method, or -1. All are asked, so that their patterns match. */
static int choose(const Candidate *candidate, const char *method)
{
    int chosen = -1;

    for (int i = 0; i < SONDE_N_PROBE_KINDS; i++)
        if (candidate->filters[i] &&
            sonde_trace_filter_takes(candidate->filters[i], &candidate->class, method))
            chosen = i;
    return chosen;
}

static bool instrument_methods(const Candidate *candidate, SondeClassFile *file)
{
    const char *untouchable = why_untouchable(candidate->name);
    bool changed = false;

    for (unsigned i = 0; i < file->n_methods; i++) {
        SondeClassMethod *method = &file->methods[i];
        int kind = is_worth_probes(method) ? choose(candidate, method->name) : -1;
        if (kind >= 0 && untouchable)
            skip_class(file->name, untouchable);
        else if (kind >= 0)
            changed |= sonde_instrument(file, method, kind);
    }
    return changed;
}

/* Leaves `out` empty where nothing changes. A loader need not say which class it is defining. */
static void rewrite(const char *name, bool is_boot, const uint8_t *data, size_t size,
                    SondeBytes *out)
{
    Candidate candidate;
    SondeClassFile file;

    if (name && !consider(&candidate, name, is_boot, filters, SONDE_N_PROBE_KINDS))
        return;

    SondeRewriteResult result = sonde_class_file_open(&file, data, size);
    if (!result &&
        (name || consider(&candidate, file.name, is_boot, filters, SONDE_N_PROBE_KINDS)) &&
        instrument_methods(&candidate, &file))
        result = sonde_class_file_write(&file, out);
    if (result) {
        skip_class(name ? name : "[unnamed]", sonde_rewrite_result_text(result));
        out->n = 0;
    }
    sonde_class_file_close(&file);
}

static void JNICALL on_class_file(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader,
                                  const char *name, jobject domain, jint size,
                                  const unsigned char *data, jint *new_size,
                                  unsigned char **new_data)
{
    SondeBytes out = {};

    pthread_rwlock_rdlock(&lock);
    rewrite(name, !loader, data, size, &out);
    pthread_rwlock_unlock(&lock);

    if (out.n && (*env)->Allocate(env, out.n, new_data) == JVMTI_ERROR_NONE) {
        memcpy(*new_data, out.items, out.n);
        *new_size = out.n;
    }
    free(out.items);
}

int sonde_classes_open(SondeError *error)
{
    /* Being able to retransform also puts us after agents that are not, such as JaCoCo. */
    static const jvmtiCapabilities needed = {.can_retransform_classes = 1};
    static const jvmtiEventCallbacks callbacks = {.ClassFileLoadHook = on_class_file};

    if (!jvmti)
        jvmti = sonde_agent_new_jvmti();
    if (!jvmti || (*jvmti)->AddCapabilities(jvmti, &needed) ||
        (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks))
        return sonde_fail(error, -ENOTSUP,
                          "This JVM does not let its classes be changed. Sample it with “cpu” "
                          "instead.");
    return 0;
}

/* A class that is not yet linked cannot list its methods. */
static bool has_chosen_method(const Candidate *candidate, jclass class)
{
    jmethodID *methods;
    jint n;
    bool found = false;

    if ((*jvmti)->GetClassMethods(jvmti, class, &n, &methods))
        return true;
    for (jint i = 0; i < n && !found; i++) {
        char *name;
        if ((*jvmti)->GetMethodName(jvmti, methods[i], &name, nullptr, nullptr))
            continue;
        found = choose(candidate, name) >= 0;
        (*jvmti)->Deallocate(jvmti, (unsigned char *)name);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)methods);
    return found;
}

static bool is_concerned(JNIEnv *jni, jclass class, SondeTraceFilter *const changed[2])
{
    Candidate candidate;
    jboolean is_modifiable;
    jobject loader;
    char *signature;

    if ((*jvmti)->IsModifiableClass(jvmti, class, &is_modifiable) || !is_modifiable ||
        (*jvmti)->GetClassLoader(jvmti, class, &loader))
        return false;
    (*jni)->DeleteLocalRef(jni, loader);
    if ((*jvmti)->GetClassSignature(jvmti, class, &signature, nullptr))
        return false;

    bool concerned = consider(&candidate, signature, !loader, changed, 2) &&
                     has_chosen_method(&candidate, class);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);

    const char *untouchable = concerned ? why_untouchable(candidate.name) : nullptr;
    if (untouchable)
        skip_class(candidate.name, untouchable);
    return concerned && !untouchable;
}

static void report_refusal(jclass class, jvmtiError failure)
{
    char *signature;

    if ((*jvmti)->GetClassSignature(jvmti, class, &signature, nullptr))
        return;
    skip_class(signature, failure == JVMTI_ERROR_FAILS_VERIFICATION
                              ? "the JVM could not verify it; a class that it needs may be missing"
                          : failure == JVMTI_ERROR_INVALID_CLASS
                              ? "it has failed to link or to initialise"
                              : "the JVM refused to change it");
    (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
}

/* One bad class fails its whole batch, so halve until it is alone. */
static void retransform(JNIEnv *jni, const jclass *classes, jint n)
{
    jvmtiError failure = n ? (*jvmti)->RetransformClasses(jvmti, n, classes) : JVMTI_ERROR_NONE;

    (*jni)->ExceptionClear(jni);
    if (!failure || failure == JVMTI_ERROR_WRONG_PHASE)
        return;
    if (n == 1) {
        report_refusal(classes[0], failure);
    } else {
        retransform(jni, classes, n / 2);
        retransform(jni, classes + n / 2, n - n / 2);
    }
}

static void rewrite_loaded(JNIEnv *jni, SondeTraceFilter *const changed[2])
{
    jclass *classes;
    jint n_loaded, n = 0;

    if ((*jni)->PushLocalFrame(jni, 16))
        return;
    if ((*jvmti)->GetLoadedClasses(jvmti, &n_loaded, &classes) == JVMTI_ERROR_NONE) {
        /* Or -Xcheck:jni warns of the references, on the application's standard output. */
        (*jni)->EnsureLocalCapacity(jni, n_loaded + 16);
        (*jni)->ExceptionClear(jni);
        for (jint i = 0; i < n_loaded; i++)
            if (is_concerned(jni, classes[i], changed))
                classes[n++] = classes[i];
        for (jint i = 0; i < n; i += BATCH)
            retransform(jni, classes + i, n - i < BATCH ? n - i : BATCH);
        (*jvmti)->Deallocate(jvmti, (unsigned char *)classes);
    }
    (*jni)->PopLocalFrame(jni, nullptr);
}

static void hear_of_classes(bool hears)
{
    (*jvmti)->SetEventNotificationMode(jvmti, hears ? JVMTI_ENABLE : JVMTI_DISABLE,
                                       JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, nullptr);
}

void sonde_classes_set_filter(JNIEnv *jni, SondeProbeKind kind, SondeTraceFilter *filter)
{
    SondeTraceFilter *const changed[2] = {filters[kind], filter};

    pthread_rwlock_wrlock(&lock);
    filters[kind] = filter;
    pthread_rwlock_unlock(&lock);

    /* The JVM starts each retransformation from the original bytes, so no hook restores them. */
    hear_of_classes(filters[0] || filters[1] || filters[2]);
    if (jni)
        rewrite_loaded(jni, changed);
}
