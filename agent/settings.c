#include "settings.h"

#include <errno.h>

#include "history.h"
#include "loop.h"
#include "modes.h"
#include "recorder.h"
#include "triggers/triggers.h"

static uv_timer_t delay_timer;
static SondeOptions delayed;

int sonde_settings_read(const SondeCall *call, SondeOptions *options, SondeError *error)
{
    for (const char *const *item = sonde_call_arguments(call); *item; item++) {
        int err = sonde_options_add(options, *item, error);
        if (err)
            return err;
    }
    for (size_t i = 0; i < options->n; i++)
        if (options->items[i].info->place == SONDE_OPTION_LOCAL)
            return sonde_fail(error, -EPERM,
                              "“%s” cannot be set over a connection. Give it to -agentpath, "
                              "“sonde run” or “sonde attach”.",
                              options->items[i].info->name);
    return 0;
}

static void start_delayed(JNIEnv *jni, void *unused)
{
    SondeError error;

    if (sonde_modes_start(jni, &delayed, &error))
        sonde_log("%s", error.text);
    sonde_options_clear(&delayed);
}

static void on_delay_over(uv_timer_t *timer)
{
    sonde_loop_call(sonde_agent_jni(), start_delayed, nullptr);
}

static int start_later(JNIEnv *jni, const SondeOptions *options, int64_t delay_ns,
                       SondeError *error)
{
    SondeOptions now = {};

    int err = sonde_options_copy(&now, options);
    if (!err)
        err = sonde_options_copy(&delayed, options);
    for (const SondeOptionInfo *info = sonde_option_table; info->name; info++)
        if (info->type == SONDE_OPTION_MODE)
            sonde_options_remove(&now, info->name);
    sonde_options_remove(&delayed, "paused");
    if (!err)
        err = sonde_modes_start(jni, &now, error);
    sonde_options_clear(&now);

    if (!delay_timer.loop)
        uv_timer_init(sonde_agent_loop(), &delay_timer);
    uv_update_time(sonde_agent_loop());
    uv_timer_start(&delay_timer, on_delay_over, delay_ns / SONDE_MS, 0);
    return err;
}

void sonde_settings_stop(JNIEnv *jni, const SondeOptions *options)
{
    for (size_t i = 0; i < options->n; i++)
        sonde_options_remove(&delayed, options->items[i].info->name);
    if (!options->n && delay_timer.loop) {
        uv_timer_stop(&delay_timer);
        sonde_options_clear(&delayed);
    }
    sonde_modes_stop(jni, options);
}

int sonde_settings_apply(JNIEnv *jni, const SondeOptions *options, SondeError *error)
{
    int64_t delay_ns = sonde_options_number(options, "delay", 0);

    sonde_history_configure(options);
    if (sonde_options_has(options, "name"))
        sonde_recorder_property("name", "%s", sonde_options_text(options, "name"));

    int err = delay_ns ? start_later(jni, options, delay_ns, error)
                       : sonde_modes_start(jni, options, error);
    int later_err = sonde_triggers_configure(jni, options, err ? nullptr : error);
    return err ? err : later_err;
}
