#include "markers.h"

#include <string.h>

#include <sonde/index.h>

#include "collector.h"
#include "recorder.h"
#include "vm/queue.h"

#define MAX_CHARACTERS 200
#define MAX_TEXT_BYTES (3 * MAX_CHARACTERS + 1)
/* The dictionary keeps names for good, and has to have room for the methods. */
#define MAX_NAMES 10000
#define NAME_SLOTS 16384

typedef struct {
    int64_t end_ns, duration_ns;
    char texts[]; /* the name and the thread's */
} Marker;

static const SondeField fields[] = {
    {"begin", SONDE_FIELD_TIME},
    {"duration_ns", SONDE_FIELD_NUMBER},
    {"name", SONDE_FIELD_STRING},
    {"thread", SONDE_FIELD_STRING},
};
static const SondeEventType type = {"marker", SONDE_KEEP_DETAIL, fields, SONDE_COUNT(fields)};

typedef struct {
    uint32_t hashes[NAME_SLOTS];
    size_t n;
} Names;

static SondeQueue queue;
static Names marker_names, thread_names;
static uint64_t lost;

static size_t copy_text(JNIEnv *jni, jstring text, char *out)
{
    jsize length = (*jni)->GetStringLength(jni, text);

    if (length > MAX_CHARACTERS)
        length = MAX_CHARACTERS;
    memset(out, 0, 3 * (size_t)length + 1);
    (*jni)->GetStringUTFRegion(jni, text, 0, length, out);
    return strlen(out) + 1;
}

void sonde_markers_add(JNIEnv *jni, jstring name, jstring thread, int64_t duration_ns)
{
    int64_t end_ns = sonde_now_ns();
    char texts[2 * MAX_TEXT_BYTES];
    size_t size = copy_text(jni, name, texts);
    size += copy_text(jni, thread, texts + size);

    SondeWrite write;
    Marker *marker = sonde_queue_begin(&queue, sizeof *marker + size, &write);
    if (!marker)
        return;
    *marker = (Marker){end_ns, duration_ns};
    memcpy(marker->texts, texts, size);
    sonde_queue_commit(&write, sizeof *marker + size);
}

static uint32_t intern(Names *names, const char *text)
{
    uint32_t hash = (uint32_t)sonde_hash(text, strlen(text)) | 1;
    size_t at = (hash >> 1) % NAME_SLOTS;

    while (names->hashes[at] && names->hashes[at] != hash)
        at = (at + 1) % NAME_SLOTS;
    if (!names->hashes[at] && names->n == MAX_NAMES) {
        text = "[too many names]";
    } else if (!names->hashes[at]) {
        names->hashes[at] = hash;
        names->n++;
    }
    return sonde_dictionary_string(sonde_recorder_dictionary(), text);
}

static void record(const void *data, size_t size, void *unused)
{
    const Marker *marker = data;
    const int64_t values[] = {marker->end_ns - marker->duration_ns, marker->duration_ns,
                              intern(&marker_names, marker->texts),
                              intern(&thread_names, marker->texts + strlen(marker->texts) + 1)};

    sonde_recorder_event(&type, values);
}

static int start(JNIEnv *jni, const SondeOptions *options, SondeError *error)
{
    return 0;
}

static void drain(JNIEnv *jni)
{
    sonde_queue_drain(&queue, record, nullptr);
    lost += sonde_queue_take_lost(&queue);
    if (lost)
        sonde_recorder_property("warning_markers",
                                "%llu markers and spans were lost: they came faster than the agent "
                                "could take them.",
                                (unsigned long long)lost);
}

static void reset(JNIEnv *jni)
{
    lost = 0;
    sonde_recorder_property("warning_markers", "%s", "");
}

const SondeCollector sonde_markers_collector = {
    .name = "markers", .always_on = true, .start = start, .drain = drain, .reset = reset};
