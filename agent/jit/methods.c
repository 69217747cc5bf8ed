/* methods.c: when to look at what the JIT has done with each method: in any CPU mode, or on demand.
 */
#include <errno.h>

#include "collector.h"
#include "command.h"
#include "flush.h"
#include "jit/compilations.h"
#include "jit/huge.h"
#include "recorder.h"
#include "vm/stack.h"
#include "vm/vmstructs.h"

/* HugeMethodLimit is a constant, except in debug builds. */
#define HUGE_METHOD_BYTES 8000
/* The table of methods is large, so a file that is being written gets it ever more rarely. */
#define FIRST_PUBLISHING_NS (8 * SONDE_SECOND)
#define RAREST_PUBLISHING_NS (600 * SONDE_SECOND)
#define LONGEST_REST_NS (10 * SONDE_SECOND)

/* Work that rests for a multiple of the time that it took. */
typedef struct {
    int64_t rest_per_work, due_ns;
} Pace;

static Pace scanning = {300}, searching = {50};
static int64_t publishing_due_ns, publishing_period_ns;
static size_t n_published_methods;
static bool is_readable, has_news;

static void rest_after(Pace *pace, int64_t start_ns)
{
    int64_t now_ns = sonde_now_ns(), rest_ns = (now_ns - start_ns) * pace->rest_per_work;

    pace->due_ns = now_ns + (rest_ns < LONGEST_REST_NS ? rest_ns : LONGEST_REST_NS);
}

/* 0 where there is no such limit. */
static int64_t compile_limit(void)
{
    return sonde_vm_flag_bool("UseCompiler", false) &&
                   sonde_vm_flag_bool("DontCompileHugeMethods", false)
               ? sonde_vm_flag_number("HugeMethodLimit", HUGE_METHOD_BYTES)
               : 0;
}

static int64_t inline_limit(void)
{
    bool only_c1 = sonde_vm_flag_bool("TieredCompilation", false) &&
                   sonde_vm_flag_number("TieredStopAtLevel", 4) < 4;

    if (!sonde_vm_flag_bool("UseCompiler", false) || !sonde_vm_flag_bool("Inline", false))
        return 0;
    return only_c1
               ? sonde_vm_flag_number("C1MaxInlineSize", sonde_vm_flag_number("MaxInlineSize", 0))
               : sonde_vm_flag_number("FreqInlineSize", 0);
}

static void scan(void)
{
    int64_t start_ns = sonde_now_ns();

    has_news |= sonde_compilations_scan();
    rest_after(&scanning, start_ns);
}

static void sum_up(JNIEnv *jni)
{
    if (!is_readable)
        return;
    scan();
    if (!has_news && n_published_methods == sonde_recorder_dictionary()->methods.n)
        return;

    sonde_compilations_publish();
    sonde_recorder_property("jit_compile_limit_bytes", "%lld", (long long)compile_limit());
    sonde_recorder_property("jit_inline_limit_bytes", "%lld", (long long)inline_limit());
    n_published_methods = sonde_recorder_dictionary()->methods.n;
    has_news = false;
    /* A second table in the same flush would add to this one instead of replacing it. */
    sonde_recorder_relieve();
}

static int start(JNIEnv *jni, const SondeOptions *options, SondeError *error)
{
    is_readable = sonde_stacks_init(jni);
    publishing_period_ns = FIRST_PUBLISHING_NS;
    publishing_due_ns = sonde_now_ns() + publishing_period_ns;
    return 0;
}

static void tick(JNIEnv *jni)
{
    if (sonde_now_ns() >= publishing_due_ns) {
        sum_up(jni);
        if (publishing_period_ns < RAREST_PUBLISHING_NS)
            publishing_period_ns *= 2;
        publishing_due_ns = sonde_now_ns() + publishing_period_ns;
    } else if (is_readable && sonde_now_ns() >= scanning.due_ns) {
        scan();
    }
}

static void stop(JNIEnv *jni, bool exiting)
{
    sum_up(jni);
}

static void reset(JNIEnv *jni)
{
    has_news = true;
}

const SondeCollector sonde_jit_collector = {
    .name = "jit",
    .follows = (const char *const[]){"cpu", "wall", "tracing", "counting", "lines", nullptr},
    .survives_pause = true,
    .start = start,
    .stop = stop,
    .tick = tick,
    .sum_up = sum_up,
    .reset = reset,
};

static int run_jit(JNIEnv *jni, SondeCall *call, SondeError *error)
{
    is_readable = sonde_stacks_init(jni);
    if (!is_readable)
        return sonde_fail(error, -ENOTSUP, "This JVM's compiled code cannot be read: %s.",
                          sonde_stacks_obstacle());

    int64_t start_ns = sonde_now_ns();
    if (compile_limit() && start_ns >= searching.due_ns) {
        sonde_huge_methods_find(compile_limit());
        rest_after(&searching, start_ns);
    }
    sum_up(jni);
    return 0;
}

const SondeCommand sonde_jit_command = {"jit", false, run_jit};
