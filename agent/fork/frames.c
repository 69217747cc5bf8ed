#include "frames.h"

#include "child.h"
#include "classes.h"
#include "heap/origins.h"
#include "recorder.h"
#include "vm/method.h"
#include "vm/stack.h"

static SONDE_ARRAY(SondeSeenFrame) seen;
static size_t n_used;

void sonde_frames_note(const SondeSeenFrame *frame)
{
    const SondeSeenFrame *last = seen.n ? &seen.items[seen.n - 1] : nullptr;

    if (!frame->method || (last && last->thread == frame->thread && last->depth >= frame->depth))
        return;
    sonde_child_need(SONDE_PUSH(seen, *frame));
}

static void write_trace(SondeGraphWriter *writer, uint32_t number, const uint32_t *frames,
                        size_t n_frames)
{
    sonde_graph_trace(writer, number, n_frames);
    for (size_t i = 0; i < n_frames; i++) {
        SondeGraphFrame frame = sonde_graph_frame_of(frames[i]);
        sonde_graph_frame(writer, &frame);
    }
}

static uint32_t name_frame(const SondeSeenFrame *frame)
{
    SondeDictionary *dictionary = sonde_recorder_dictionary();
    const SondeVmMethod *method =
        sonde_method_at(sonde_word_at((uintptr_t)frame->method, 0), sonde_methods_epoch());

    if (!method)
        return sonde_dictionary_note(dictionary, "[unknown]");
    return sonde_dictionary_frame(dictionary, method->id,
                                  sonde_method_line(method, frame->location), SONDE_FRAME_JAVA);
}

/* HotSpot's JavaThread that runs the thread now, or 0. */
static uintptr_t runner_of(uintptr_t thread)
{
    const SondeClass *class = sonde_class_of(thread);

    if (class->kind == SONDE_CLASS_VIRTUAL_THREAD)
        thread = sonde_oop_at(thread, sonde_class_offset(class, "carrierThread"));
    return thread ? sonde_word_at(thread, sonde_thread_offset(thread, "eetop")) : 0;
}

static size_t walk(uintptr_t thread, uint32_t **frames)
{
    static uint64_t words[SONDE_MAX_STACK_WORDS];
    uintptr_t runner = runner_of(thread);
    size_t n_words = runner ? sonde_stack_capture_stopped(runner, words, SONDE_COUNT(words)) : 0;
    size_t n = n_words ? sonde_stack_decode_frames(nullptr, words, n_words, frames) : 0, kept = 0;

    for (size_t i = 0; i < n; i++)
        if (sonde_recorder_dictionary()->frames.items[(*frames)[i]].kind <= SONDE_FRAME_INLINED)
            (*frames)[kept++] = (*frames)[i];
    return kept;
}

static bool agrees(const uint32_t *frames, size_t n_frames, const SondeSeenFrame *frame)
{
    uint32_t named = name_frame(frame);
    const SondeFrame *all = sonde_recorder_dictionary()->frames.items;

    return frame->depth < n_frames && all[frames[frame->depth]].method == all[named].method;
}

static void write_seen(SondeGraphWriter *writer, uint32_t number, size_t first, size_t end)
{
    static SONDE_ARRAY(uint32_t) frames;
    uint32_t gap = sonde_dictionary_note(sonde_recorder_dictionary(), "[holds no objects]");

    frames.n = 0;
    for (size_t i = first; i < end;) {
        uint32_t frame = seen.items[i].depth > frames.n ? gap : name_frame(&seen.items[i++]);
        sonde_child_need(SONDE_PUSH(frames, frame));
    }
    write_trace(writer, number, frames.items, frames.n);
}

/* The JVM names only the frames that hold references. The walker finds the others, where the thread
 * is running. */
void sonde_frames_write(SondeGraphWriter *writer, uint32_t number, uintptr_t thread)
{
    uint32_t *frames = nullptr;
    size_t first = n_used, n_frames = walk(thread, &frames);
    bool is_whole = true;

    for (; n_used < seen.n && seen.items[n_used].thread == number; n_used++)
        is_whole = is_whole && agrees(frames, n_frames, &seen.items[n_used]);
    if (is_whole)
        write_trace(writer, number, frames, n_frames);
    else
        write_seen(writer, number, first, n_used);
    sonde_child_beat();
}
