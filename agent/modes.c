#include "modes.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "flush.h"
#include "loop.h"
#include "pauses.h"
#include "recording.h"
#include "vm/stack.h"

#define FLUSH_MS 1000
#define DRAIN_MS 100

#define COLLECTOR(name) extern const SondeCollector sonde_##name##_collector;
#include "collectors.def"
#undef COLLECTOR

typedef struct {
    const SondeCollector *collector;
    SondeOptions options;
    bool wanted; /* by the user, or always */
    bool running, ever_ran;
} Slot;

static Slot slots[] = {
#define COLLECTOR(name) {&sonde_##name##_collector},
#include "collectors.def"
#undef COLLECTOR
    {nullptr}};

static uv_timer_t flush_timer, drain_timer;
static bool paused;

#define EACH(slot) for (Slot *slot = slots; (slot)->collector; (slot)++) // NOLINT(bugprone-macro-*)

static bool is_mode(const Slot *slot)
{
    return !slot->collector->always_on && !slot->collector->follows;
}

bool sonde_modes_is_on(const char *name)
{
    EACH (slot)
        if (slot->wanted && strcmp(slot->collector->name, name) == 0)
            return true;
    return false;
}

void sonde_modes_load(const SondeOptions *options)
{
    EACH (slot)
        if (slot->collector->load)
            slot->collector->load(options);
}

typedef void (*Step)(JNIEnv *jni);

static void call_step(JNIEnv *jni, void *step)
{
    (*(Step *)step)(jni);
}

static void run_step(JNIEnv *jni, Step step)
{
    if (step)
        sonde_loop_call(jni, call_step, &step);
}

static void drain_all(JNIEnv *jni)
{
    EACH (slot)
        if (slot->running)
            run_step(jni, slot->collector->drain);
}

void sonde_modes_drain(JNIEnv *jni)
{
    drain_all(jni);
    sonde_recorder_relieve();
}

void sonde_modes_flush(JNIEnv *jni)
{
    drain_all(jni);
    EACH (slot)
        if (slot->running)
            run_step(jni, slot->collector->tick);
    sonde_recorder_flush();
    sonde_recording_tend();
}

void sonde_modes_sum_up(JNIEnv *jni)
{
    drain_all(jni);
    EACH (slot)
        if (slot->running)
            run_step(jni, slot->collector->sum_up);
    sonde_modes_flush(jni);
}

/* However long the work took, clients get a turn before it is due again. */
static void put_off(uv_timer_t *timer)
{
    uv_update_time(timer->loop);
    if (uv_is_active((uv_handle_t *)timer) && uv_timer_get_due_in(timer) == 0)
        uv_timer_again(timer);
}

static void on_flush_due(uv_timer_t *timer)
{
    sonde_modes_flush(sonde_agent_jni());
    put_off(&flush_timer);
    put_off(&drain_timer);
}

static void on_drain_due(uv_timer_t *timer)
{
    sonde_modes_drain(sonde_agent_jni());
    put_off(&drain_timer);
}

typedef struct {
    Slot *slot;
    bool exiting;
    SondeError error;
    int err;
} Change;

static void call_start(JNIEnv *jni, void *data)
{
    Change *change = data;
    change->err = change->slot->collector->start(jni, &change->slot->options, &change->error);
}

static void call_stop(JNIEnv *jni, void *data)
{
    Change *change = data;
    change->slot->collector->stop(jni, change->exiting);
}

static int start(JNIEnv *jni, Slot *slot, SondeError *error)
{
    Change change = {slot, .error = {"The collector could not start."}};
    char key[64];

    sonde_loop_call(jni, call_start, &change);
    slot->running = slot->wanted = !change.err;
    slot->ever_ran |= slot->running;
    snprintf(key, sizeof key, "warning_start_%s", slot->collector->name);
    sonde_recorder_property(key, "%s", change.err ? change.error.text : "");
    /* Only a mode was asked for; the others' failures are notes. */
    return change.err && is_mode(slot) ? sonde_fail(error, change.err, "%s", change.error.text) : 0;
}

static void stop(JNIEnv *jni, Slot *slot, bool exiting)
{
    if (slot->running && slot->collector->stop)
        sonde_loop_call(jni, call_stop, &(Change){slot, exiting});
    slot->running = false;
    sonde_recorder_relieve();
}

static bool has_leader(const Slot *slot)
{
    for (const char *const *name = slot->collector->follows; *name; name++)
        if (sonde_modes_is_on(*name))
            return true;
    return false;
}

static bool should_run(const Slot *slot)
{
    const SondeCollector *collector = slot->collector;
    return (collector->follows ? has_leader(slot) : slot->wanted) &&
           (!paused || collector->always_on || collector->survives_pause);
}

static void publish(void)
{
    char on[256] = "", ever[256] = "";

    EACH (slot) {
        char *lists[] = {slot->wanted ? on : nullptr, slot->ever_ran ? ever : nullptr};
        for (size_t i = 0; is_mode(slot) && i < SONDE_COUNT(lists); i++) {
            size_t used = lists[i] ? strlen(lists[i]) : 0;
            if (lists[i])
                snprintf(lists[i] + used, sizeof on - used, "%s%s", used ? "," : "",
                         slot->collector->name);
        }
    }
    sonde_recorder_property("modes", "%s", *ever ? ever : "none");
    sonde_recorder_property("recording", "%s", on);
    sonde_recorder_property("paused", "%s", paused ? "true" : "");

    if (!*on) {
        uv_timer_stop(&drain_timer);
        sonde_stacks_rest();
    } else if (!uv_is_active((uv_handle_t *)&drain_timer)) {
        uv_timer_start(&drain_timer, on_drain_due, DRAIN_MS, DRAIN_MS);
    }
}

/* Brings every collector to the state that is wanted of it. Returns the first error. */
static int settle(JNIEnv *jni, SondeError *error)
{
    int first = 0;

    for (size_t i = SONDE_COUNT(slots) - 1; i-- > 0;)
        if (slots[i].running && !should_run(&slots[i]))
            stop(jni, &slots[i], false);
    EACH (slot) {
        int err =
            !slot->running && should_run(slot) ? start(jni, slot, first ? nullptr : error) : 0;
        first = first ? first : err;
    }
    publish();
    return first;
}

/* Other modes that were named at the same time make no difference to a collector. */
static bool same_settings(const SondeOptions *a, const SondeOptions *b)
{
    for (size_t i = 0, j = 0;; i++, j++) {
        while (i < a->n && a->items[i].info->type == SONDE_OPTION_MODE)
            i++;
        while (j < b->n && b->items[j].info->type == SONDE_OPTION_MODE)
            j++;
        if (i == a->n || j == b->n)
            return i == a->n && j == b->n;
        if (a->items[i].info != b->items[j].info || strcmp(a->items[i].text, b->items[j].text) != 0)
            return false;
    }
}

int sonde_modes_start(JNIEnv *jni, const SondeOptions *options, SondeError *error)
{
    if (!flush_timer.loop) {
        uv_timer_init(sonde_agent_loop(), &flush_timer);
        uv_timer_init(sonde_agent_loop(), &drain_timer);
    }
    bool first = !uv_is_active((uv_handle_t *)&flush_timer);
    if (first)
        uv_timer_start(&flush_timer, on_flush_due, FLUSH_MS, FLUSH_MS);

    EACH (slot) {
        bool named = is_mode(slot) ? sonde_options_has(options, slot->collector->name)
                     : slot->collector->always_on ? first
                                                  : !slot->running;
        if (!named || (slot->running && same_settings(&slot->options, options)))
            continue;
        stop(jni, slot, false);
        sonde_options_clear(&slot->options);
        slot->wanted = sonde_options_copy(&slot->options, options) == 0;
    }
    return sonde_modes_set_paused(jni, paused || sonde_options_has(options, "paused"), error);
}

void sonde_modes_stop(JNIEnv *jni, const SondeOptions *options)
{
    EACH (slot)
        if (is_mode(slot) && (!options->n || sonde_options_has(options, slot->collector->name)))
            slot->wanted = false;
    settle(jni, nullptr);
}

int sonde_modes_set_paused(JNIEnv *jni, bool value, SondeError *error)
{
    /* What came before the change is kept, or dropped, under the old rule. */
    bool changes = value != paused;
    if (changes && !value) {
        sonde_modes_flush(jni);
        sonde_recorder_set_paused(false);
        sonde_pauses_note(false);
    }
    paused = value;
    int err = settle(jni, error);
    if (changes && value) {
        sonde_modes_flush(jni);
        sonde_recorder_set_paused(true);
        sonde_pauses_note(true);
    }
    return err;
}

void sonde_modes_reset(JNIEnv *jni)
{
    sonde_modes_flush(jni);
    sonde_recorder_reset();
    sonde_pauses_reset(paused);
    EACH (slot) {
        run_step(jni, slot->collector->reset);
        slot->ever_ran = slot->running;
    }
    sonde_recorder_relieve();
    publish();
}

void sonde_modes_end(JNIEnv *jni, bool exiting)
{
    sonde_modes_flush(jni);
    for (size_t i = SONDE_COUNT(slots) - 1; i-- > 0;) {
        stop(jni, &slots[i], exiting);
        slots[i].wanted = false;
    }
    paused = false;
    sonde_recorder_set_paused(false);
    publish();
    sonde_recorder_flush();
    uv_timer_stop(&flush_timer);
}
