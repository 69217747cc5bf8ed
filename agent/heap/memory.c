/* memory.c: the commands that send the heap: "memory" as an object graph, "hprof" as it is. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include <sonde/encoder.h>

#include "fork/fork.h"
#include "transcode.h"
#include "vm/vmstructs.h"

#define HPROF_BLOCK_BYTES (1u << 20)

/* How a graph was captured, for the snapshot's summary. */
typedef struct {
    bool redacts;
    const char *method;
    SondeError reason; /* why that method; a clause */
    int64_t pause_ns;
} Capture;

static int send_block(void *call, const uint8_t *bytes, size_t size)
{
    SondeBlockView view;
    int err = sonde_block_parse(bytes, size, &view);

    return err ? err : sonde_call_send(call, sonde_block_copy(&view));
}

static int send_dump(JNIEnv *jni, SondeCall *call, SondeTranscoding *input, bool redacts,
                     SondeError *error)
{
    SondeGraphWriter *writer = sonde_graph_writer_new(send_block, call);

    sonde_true_sizes_read(jni, &input->sizes);
    input->sizes.layout.redacted = redacts;
    int err = writer ? sonde_transcode(call, input, writer, error) : -ENOMEM;
    sonde_graph_writer_free(writer);
    sonde_true_sizes_clear(&input->sizes);
    close(input->dump.fd);
    return err;
}

static int capture_with_dumper(JNIEnv *jni, SondeCall *call, Capture *capture, SondeError *error)
{
    SondeTranscoding input;

    if (!sonde_vm_flag("UseCompressedOops"))
        return sonde_fail(error, -ENOTSUP,
                          "This JVM does not tell Sonde how large its objects are. Take --kind "
                          "hprof, which has the sizes.");
    sonde_origins_take(&input.origins);
    jobject roll = sonde_transcode_roll(jni, &input.origins);
    int err = sonde_dump_take(jni, call, &input.dump, error);
    (*jni)->DeleteLocalRef(jni, roll);
    if (!err) {
        sonde_origins_add_placed(&input.origins);
        capture->method = "dumper";
        capture->pause_ns += input.dump.pause_ns;
        err = send_dump(jni, call, &input, capture->redacts, error);
    }
    sonde_origins_clear(jni, &input.origins);
    return err;
}

/* The one place where the method is chosen. */
static int capture_graph(JNIEnv *jni, SondeCall *call, Capture *capture, SondeError *error)
{
    SondeOrigins origins;
    SondeFork fork = {capture->redacts, sonde_call_argument(call, "fork") != nullptr, &origins};

    sonde_origins_take(&origins);
    sonde_origins_add_placed(&origins);
    int err = sonde_fork_capture(call, &fork, &capture->reason);
    sonde_origins_clear(jni, &origins);

    capture->method = "fork";
    capture->pause_ns = fork.pause_ns;
    if (!err)
        snprintf(capture->reason.text, sizeof capture->reason.text, "%s",
                 fork.takes_less_room ? "it was asked for" : "there was room to copy the heap");
    else if (err != -ENOTSUP)
        *error = capture->reason;
    else if (fork.takes_less_room)
        sonde_fail(error, err, "No fork was possible: %s. Without --fork, the JVM's dumper runs.",
                   capture->reason.text);
    else
        err = capture_with_dumper(jni, call, capture, error);
    return err;
}

static void describe(SondeEncoder *encoder, const Capture *capture, time_t when)
{
    char text[32];
    struct tm utc;

    strftime(text, sizeof text, "%FT%TZ", gmtime_r(&when, &utc));
    sonde_encoder_property(encoder, "capture_time", text);
    sonde_encoder_property(encoder, "capture_method", capture->method);
    if (*capture->reason.text)
        sonde_encoder_property(encoder, "capture_reason", capture->reason.text);
    snprintf(text, sizeof text, "%lld", (long long)capture->pause_ns);
    sonde_encoder_property(encoder, "capture_pause_ns", text);
    if (capture->redacts)
        sonde_encoder_property(encoder, "capture_redacted",
                               strcmp(capture->method, "dumper") == 0
                                   ? "from the JVM's dump, which stayed in a private temporary "
                                     "file on its host and was deleted"
                                   : "within the process");
}

/* These properties belong to this snapshot alone, so they bypass the recorder. */
static int send_description(SondeCall *call, const Capture *capture, time_t when)
{
    SondeDictionary *dictionary = sonde_dictionary_new(nullptr);
    SondeEncoder *encoder = dictionary ? sonde_encoder_new(dictionary, true) : nullptr;
    SondeBlock *block = nullptr;

    if (encoder) {
        describe(encoder, capture, when);
        block = sonde_encoder_flush(encoder, &(SondeFlushInfo){});
    }
    sonde_encoder_free(encoder);
    sonde_dictionary_free(dictionary);
    return sonde_call_send(call, block);
}

static int run_memory(JNIEnv *jni, SondeCall *call, SondeError *error)
{
    Capture capture = {.redacts = sonde_call_argument(call, "redact") != nullptr};
    int err = sonde_call_send_history(call);
    const time_t when = time(nullptr);

    if (!err)
        err = capture_graph(jni, call, &capture, error);
    return err ? err : send_description(call, &capture, when);
}

static int send_file(SondeCall *call, const SondeDump *dump)
{
    uint8_t *buffer = malloc(HPROF_BLOCK_BYTES);
    int err = buffer ? 0 : -ENOMEM;

    for (uint64_t at = 0; !err && at < dump->bytes;) {
        ssize_t n = pread(dump->fd, buffer, HPROF_BLOCK_BYTES, (off_t)at);
        if (n <= 0) {
            err = -EIO;
            break;
        }
        sonde_call_progress(call, "Sending the heap", at, dump->bytes);
        err = sonde_call_send(call, sonde_block_new(SONDE_BLOCK_BYTES, buffer, n, true));
        at += n;
    }
    free(buffer);
    return err;
}

static int run_hprof(JNIEnv *jni, SondeCall *call, SondeError *error)
{
    SondeDump dump;
    if (sonde_call_argument(call, "redact"))
        return sonde_fail(error, -EINVAL,
                          "The JVM's own dump cannot be redacted. Take --kind memory with "
                          "--redact, and export that --to hprof.");

    int err = sonde_dump_take(jni, call, &dump, error);
    if (err)
        return err;
    err = send_file(call, &dump);
    close(dump.fd);
    return err;
}

const SondeCommand sonde_memory_command = {"memory", true, run_memory};
const SondeCommand sonde_hprof_command = {"hprof", true, run_hprof};
