#include "threads/stretches.h"

#include <stdlib.h>

#include "recorder.h"

static uint32_t label_of(SondeState state)
{
    static uint32_t labels[SONDE_N_STATES];

    if (!labels[state])
        labels[state] =
            sonde_dictionary_string(sonde_recorder_dictionary(), sonde_state_names[state]);
    return labels[state];
}

/* A virtual thread gets the stack. Its carrier gets the time too, as it lives through it. */
static void record(JNIEnv *jni, uint64_t key, const SondeStretch *stretch, const SondeWho *who,
                   SondeKept *stack)
{
    SondeDictionary *dictionary = sonde_recorder_dictionary();
    SondeSample sample = {stretch->begin_ns,    stretch->end_ns - stretch->begin_ns,
                          stretch->sightings,   sonde_threads_id(jni, key),
                          sonde_kept_id(stack), label_of(stretch->state)};

    if (sonde_who_is_virtual(who)) {
        SondeSample mounted = sample;
        mounted.thread = sonde_who_id(jni, who);
        sonde_recorder_sample(SONDE_MEASURE_WALL, &mounted);
        sample.stack = sonde_dictionary_push(
            dictionary, 0, sonde_dictionary_note(dictionary, "[carrying a virtual thread]"));
    }
    sonde_recorder_sample(SONDE_MEASURE_WALL, &sample);
}

static void pay(JNIEnv *jni, SondeStretches *stretches)
{
    for (size_t i = 0; i < stretches->owed.n; i++)
        record(jni, stretches->key, &stretches->owed.items[i], &stretches->last_glimpse.who,
               stretches->last_glimpse.stack);
    stretches->owed.n = 0;
}

/* Ends the open stretch, and opens another of the same kind. */
static void cut(JNIEnv *jni, SondeStretches *stretches, int64_t time_ns)
{
    SondeStretch *open = &stretches->open;
    if (open->state == SONDE_STATE_NONE || time_ns <= open->begin_ns)
        return;

    open->end_ns = time_ns;
    if (!stretches->is_active)
        record(jni, stretches->key, open, &stretches->still.who, stretches->still.stack);
    else if (!SONDE_PUSH(stretches->owed, *open))
        record(jni, stretches->key, open, &stretches->last_glimpse.who, nullptr);
    open->begin_ns = time_ns;
    open->sightings = 0;
}

void sonde_stretches_begin(SondeStretches *stretches, uint64_t key, int64_t time_ns)
{
    sonde_stretches_clear(stretches);
    stretches->key = key;
    stretches->open = (SondeStretch){time_ns, .state = SONDE_STATE_NONE};
}

void sonde_stretches_see_still(JNIEnv *jni, SondeStretches *stretches, int64_t time_ns,
                               const SondeLook *look)
{
    if (stretches->is_active || look->state != stretches->open.state ||
        look->stack != stretches->still.stack || look->who.key != stretches->still.who.key)
        cut(jni, stretches, time_ns);
    sonde_kept_unref(stretches->still.stack);
    stretches->still = *look;
    stretches->is_active = false;
    stretches->open.state = look->state;
    stretches->open.sightings++;
}

void sonde_stretches_see_active(JNIEnv *jni, SondeStretches *stretches, int64_t time_ns,
                                SondeState state)
{
    if (!stretches->is_active || state != stretches->open.state)
        cut(jni, stretches, time_ns);
    stretches->is_active = true;
    stretches->open.state = state;
    stretches->open.sightings++;
}

void sonde_stretches_glimpse(JNIEnv *jni, SondeStretches *stretches, int64_t time_ns,
                             const SondeGlimpse *glimpse)
{
    if (stretches->is_active)
        cut(jni, stretches, time_ns);
    sonde_kept_unref(stretches->last_glimpse.stack);
    stretches->last_glimpse = *glimpse;
    pay(jni, stretches);
}

/* A thread that has not run for long enough to be glimpsed is taken to be where it last ran. */
void sonde_stretches_settle(JNIEnv *jni, SondeStretches *stretches, int64_t time_ns)
{
    cut(jni, stretches, time_ns);
    pay(jni, stretches);
}

void sonde_stretches_clear(SondeStretches *stretches)
{
    sonde_kept_unref(stretches->still.stack);
    sonde_kept_unref(stretches->last_glimpse.stack);
    free(stretches->owed.items);
    *stretches = (SondeStretches){};
}
