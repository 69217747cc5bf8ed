/* application.c: the commands that control a live JVM. */
#include "actions/action.h"
#include "widgets/ui.h"

static void record(SondeWindow *window, SondeDocument *document)
{
    if (sonde_document_is_recording(document, nullptr)) {
        sonde_document_command(document, "stop", nullptr, nullptr, nullptr);
    } else {
        sonde_document_command(document, "start", (const char *const[]){"cpu", nullptr}, nullptr,
                               nullptr);
        sonde_document_set_measure(document, SONDE_MEASURE_CPU);
        sonde_document_show(document, "cpu");
    }
}

static bool is_paused(SondeDocument *document)
{
    return document && sonde_document_is_paused(document);
}

static void pause_or_resume(SondeWindow *window, SondeDocument *document)
{
    sonde_document_command(document, is_paused(document) ? "resume" : "pause", nullptr, nullptr,
                           nullptr);
}

static void reset(SondeWindow *window, SondeDocument *document)
{
    if (sonde_ui_confirm(window, "Clear the recorded data?",
                         "The agent forgets its samples and events. Telemetry stays.", "Clear"))
        sonde_document_command(document, "reset", nullptr, nullptr, nullptr);
}

static void collect_garbage(SondeWindow *window, SondeDocument *document)
{
    sonde_document_command(document, "gc", nullptr, nullptr, nullptr);
}

static void detach(SondeWindow *window, SondeDocument *document)
{
    if (sonde_ui_confirm(window, "Detach the agent?",
                         "The application runs on. The agent forgets its data, so snapshots can "
                         "no longer be saved; what is on screen stays.",
                         "Detach"))
        sonde_document_command(document, "detach", nullptr, nullptr, nullptr);
}

static void exit_application(SondeWindow *window, SondeDocument *document)
{
    if (sonde_ui_confirm(window, "End the application?",
                         "The recording is finished, and then the application exits.", "End It"))
        sonde_document_command(document, "exit", nullptr, nullptr, nullptr);
}

const SondeAction sonde_record_action = {
    "record",     "Record CPU or Stop",   SONDE_MENU_APPLICATION,
    "<Control>r", sonde_document_is_live, record,
};
const SondeAction sonde_pause_action = {
    "pause",         "Pause",   SONDE_MENU_APPLICATION, "<Control>p", sonde_document_is_live,
    pause_or_resume, is_paused,
};
const SondeAction sonde_reset_action = {
    "reset", "Clear Recorded Data…", SONDE_MENU_APPLICATION, nullptr, sonde_document_is_live, reset,
};
const SondeAction sonde_collect_garbage_action = {
    "collect-garbage",      "Collect Garbage", SONDE_MENU_APPLICATION, nullptr,
    sonde_document_is_live, collect_garbage,   .starts_section = true,
};
const SondeAction sonde_detach_action = {
    "detach",
    "Detach…",
    SONDE_MENU_APPLICATION,
    nullptr,
    sonde_document_is_live,
    detach,
    .starts_section = true,
};
const SondeAction sonde_exit_action = {
    "exit",  "Stop and End the Application…", SONDE_MENU_APPLICATION,
    nullptr, sonde_document_is_live,          exit_application,
};
