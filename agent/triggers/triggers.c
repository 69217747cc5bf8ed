#include "triggers.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "application.h"
#include "flush.h"
#include "loop.h"
#include "saver.h"

#define CHECK_MS 250
#define DEFAULT_HOLD_NS (10 * SONDE_SECOND)
#define DEFAULT_GAP_NS (600 * SONDE_SECOND)
#define DEFAULT_KEEP 5

typedef struct {
    SondeTrigger trigger;
    char text[64];
    bool armed;
    int64_t since_ns; /* when the level was passed, or the period began; 0 for not */
    int64_t fired_ns; /* 0 for never */
} Slot;

/* The lock is for the slots of exit and oom, which other threads read. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Slot slots[SONDE_N_TRIGGER_EVENTS];
static int64_t hold_ns = DEFAULT_HOLD_NS, gap_ns = DEFAULT_GAP_NS;
static SondeShelf shelf = {.keep = DEFAULT_KEEP};
static uv_timer_t timer;
static jvmtiEnv *jvmti;
static struct {
    int64_t heap_after_gc_bytes, heap_limit_bytes, cpu_ppm;
} latest;

/* `kind` may be nullptr for the trigger's own. Any thread. */
static bool fire(SondeTriggerEvent event, const char *kind, const char *reason)
{
    Slot *slot = &slots[event];
    int64_t now_ns = sonde_now_ns();

    pthread_mutex_lock(&lock);
    bool armed = slot->armed;
    if (armed &&
        (!slot->fired_ns || event == SONDE_TRIGGER_EVERY || now_ns - slot->fired_ns >= gap_ns)) {
        SondeTrigger trigger = slot->trigger;
        trigger.kind = kind ? kind : trigger.kind;
        slot->fired_ns = now_ns;
        sonde_saver_request(&trigger, reason);
    }
    pthread_mutex_unlock(&lock);
    return armed;
}

/* The thread waits, because unwinding its stack may free what filled the heap. */
static void JNICALL on_exhausted(jvmtiEnv *env, JNIEnv *jni, jint flags, const void *reserved,
                                 const char *description)
{
    char reason[128];
    bool is_heap = flags & JVMTI_RESOURCE_EXHAUSTED_JAVA_HEAP;

    snprintf(reason, sizeof reason, "OutOfMemoryError (%s)", description ? description : "?");
    if (flags & JVMTI_RESOURCE_EXHAUSTED_OOM_ERROR && !sonde_loop_is_current() &&
        fire(SONDE_TRIGGER_OOM, is_heap ? nullptr : "performance", reason))
        sonde_saver_wait();
}

static int watch_exhaustion(bool on, SondeError *error)
{
    static const jvmtiEventCallbacks callbacks = {.ResourceExhausted = on_exhausted};
    static const jvmtiCapabilities needs = {.can_generate_resource_exhaustion_heap_events = 1,
                                            .can_generate_resource_exhaustion_threads_events = 1};
    if (!on && !jvmti)
        return 0;
    if (!jvmti)
        jvmti = sonde_agent_new_jvmti();
    if (!jvmti || (*jvmti)->AddCapabilities(jvmti, &needs) ||
        (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) ||
        (*jvmti)->SetEventNotificationMode(jvmti, on ? JVMTI_ENABLE : JVMTI_DISABLE,
                                           JVMTI_EVENT_RESOURCE_EXHAUSTED, nullptr))
        return sonde_fail(error, -ENOTSUP, "This JVM does not report OutOfMemoryError to agents.");
    return 0;
}

static void check_level(SondeTriggerEvent event, const char *what, double percent)
{
    Slot *slot = &slots[event];
    int64_t now_ns = sonde_now_ns();
    char reason[128];

    if (!slot->armed || percent < (double)slot->trigger.level) {
        slot->since_ns = 0;
        return;
    }
    if (!slot->since_ns)
        slot->since_ns = now_ns;
    snprintf(reason, sizeof reason, "%s at %d%%", what, (int)percent);
    if (now_ns - slot->since_ns >= hold_ns)
        fire(event, nullptr, reason);
}

static void on_gauge(const char *name, int64_t value)
{
    if (strcmp(name, "heap_after_gc_bytes") == 0)
        latest.heap_after_gc_bytes = value;
    else if (strcmp(name, "heap_limit_bytes") == 0)
        latest.heap_limit_bytes = value;
    else if (strcmp(name, "cpu_ppm") == 0)
        latest.cpu_ppm = value;
}

static double heap_percent(void)
{
    int64_t used = latest.heap_after_gc_bytes, limit = latest.heap_limit_bytes;
    return used > 0 && limit > 0 ? 100.0 * (double)used / (double)limit : 0;
}

static void on_check_due(uv_timer_t *handle)
{
    Slot *periodic = &slots[SONDE_TRIGGER_EVERY];
    int64_t passed_ns = sonde_now_ns() - periodic->since_ns;

    check_level(SONDE_TRIGGER_HEAP, "Heap after GC", heap_percent());
    check_level(SONDE_TRIGGER_CPU, "CPU", (double)latest.cpu_ppm / 1e4);
    if (periodic->armed && passed_ns >= periodic->trigger.level) {
        periodic->since_ns += passed_ns - passed_ns % periodic->trigger.level;
        fire(SONDE_TRIGGER_EVERY, nullptr, "Periodic");
    }
}

static void arm(const char *text)
{
    SondeTrigger trigger;
    if (!sonde_trigger_parse(text, &trigger))
        return;
    if (trigger.event == SONDE_TRIGGER_NONE) {
        memset(slots, 0, sizeof slots);
        return;
    }

    Slot *slot = &slots[trigger.event];
    *slot = (Slot){trigger, .armed = true};
    slot->since_ns = trigger.event == SONDE_TRIGGER_EVERY ? sonde_now_ns() : 0;
    snprintf(slot->text, sizeof slot->text, "%s", text);
}

void sonde_triggers_describe(char *text, size_t size)
{
    *text = '\0';
    for (size_t i = 0; i < SONDE_COUNT(slots); i++) {
        size_t used = strlen(text);
        if (slots[i].armed)
            snprintf(text + used, size - used, "%s%s", used ? "," : "", slots[i].text);
    }
}

static int settle(JNIEnv *jni, SondeError *error)
{
    char armed[8];

    sonde_recorder_observe_gauges(on_gauge);
    if (!timer.loop)
        uv_timer_init(sonde_agent_loop(), &timer);
    if (slots[SONDE_TRIGGER_HEAP].armed || slots[SONDE_TRIGGER_CPU].armed ||
        slots[SONDE_TRIGGER_EVERY].armed)
        uv_timer_start(&timer, on_check_due, CHECK_MS, CHECK_MS);
    else
        uv_timer_stop(&timer);

    sonde_triggers_describe(armed, sizeof armed);
    int err = *armed && !*shelf.folder ? sonde_shelf_set_folder(&shelf, nullptr, error) : 0;
    if (err || !*armed)
        sonde_saver_stop();
    else if ((err = sonde_saver_start(jni, &shelf)))
        sonde_fail(error, err, "The JVM has no room for the triggers' thread.");
    return err ? err : watch_exhaustion(slots[SONDE_TRIGGER_OOM].armed, error);
}

int sonde_triggers_check(const SondeOptions *options, SondeError *error)
{
    const char *folder = sonde_options_text(options, "dir");

    if (sonde_options_number(options, "trigger-keep", 1) < 1)
        return sonde_fail(error, -EINVAL, "“trigger-keep” must be 1 or more.");
    return folder ? sonde_shelf_set_folder(&(SondeShelf){}, folder, error) : 0;
}

int sonde_triggers_configure(JNIEnv *jni, const SondeOptions *options, SondeError *error)
{
    const char *folder = sonde_options_text(options, "dir");
    int err = sonde_triggers_check(options, error);
    if (err || (folder && (err = sonde_shelf_set_folder(&shelf, folder, error))))
        return err;

    shelf.keep = sonde_options_number(options, "trigger-keep", (int64_t)shelf.keep);
    shelf.redacts |= sonde_options_has(options, "trigger-redact");
    const char *name = sonde_recorder_get_property("name");
    sonde_path_short_name(name ? name : sonde_application_main(), shelf.application);
    pthread_mutex_lock(&lock);
    hold_ns = sonde_options_number(options, "trigger-hold", hold_ns);
    gap_ns = sonde_options_number(options, "trigger-gap", gap_ns);
    for (size_t i = 0; i < options->n; i++)
        if (strcmp(options->items[i].info->name, "trigger") == 0)
            arm(options->items[i].text);
    pthread_mutex_unlock(&lock);
    return settle(jni, error);
}

void sonde_triggers_clear(void)
{
    pthread_mutex_lock(&lock);
    arm("none");
    hold_ns = DEFAULT_HOLD_NS;
    gap_ns = DEFAULT_GAP_NS;
    pthread_mutex_unlock(&lock);
    shelf = (SondeShelf){.keep = DEFAULT_KEEP};
    settle(nullptr, nullptr);
}

void sonde_triggers_exit(void)
{
    fire(SONDE_TRIGGER_EXIT, nullptr, "Exit");
    sonde_saver_wait();
}
