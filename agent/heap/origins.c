#include "origins.h"

#include <stdlib.h>

#include "agent.h"
#include "alloc/followed.h"
#include "recorder.h"

#define MOST_FRAMES 32
#define FIRST_TRACE (1u << 30) /* above those of threads */

/* The dictionary keeps its strings for good. */
static SondeGraphText text_of(const SondeDictionary *dictionary, uint32_t string)
{
    return sonde_graph_text(string ? dictionary->strings.items[string] : "");
}

SondeGraphFrame sonde_graph_frame_of(uint32_t id)
{
    const SondeDictionary *dictionary = sonde_recorder_dictionary();
    const SondeFrame frame = dictionary->frames.items[id];
    const SondeMethod *method = &dictionary->methods.items[frame.method];

    return (SondeGraphFrame){
        text_of(dictionary, method->class_name), text_of(dictionary, method->name),
        text_of(dictionary, method->signature), text_of(dictionary, method->file), frame.line};
}

static void copy_all(JNIEnv *jni, void *data)
{
    SondeOrigins *origins = data;
    size_t n;
    const SondeFollowed *followed = sonde_followed(&n);

    for (size_t i = 0; i < n && SONDE_RESERVE(origins->objects, n); i++) {
        size_t depth = 0;
        const uint32_t *frames = sonde_kept_frames(followed[i].stack, &depth);
        SondeOrigin origin = {(*jni)->NewWeakGlobalRef(jni, followed[i].object), origins->frames.n,
                              0, followed[i].collections_survived,
                              sonde_now_ns() - followed[i].born_ns};
        (*jni)->ExceptionClear(jni);
        if (!origin.object)
            continue;
        while (origin.n_frames < depth && origin.n_frames < MOST_FRAMES &&
               SONDE_PUSH(origins->frames, sonde_graph_frame_of(frames[origin.n_frames])))
            origin.n_frames++;
        origins->objects.items[origins->objects.n++] = origin;
    }
}

void sonde_origins_take(SondeOrigins *origins)
{
    *origins = (SondeOrigins){0};
    sonde_agent_run(copy_all, origins);
}

void sonde_origins_clear(JNIEnv *jni, SondeOrigins *origins)
{
    for (size_t i = 0; i < origins->objects.n; i++)
        (*jni)->DeleteWeakGlobalRef(jni, origins->objects.items[i].object);
    free(origins->objects.items);
    free(origins->frames.items);
    *origins = (SondeOrigins){0};
}

void sonde_origins_write(const SondeOrigins *origins, size_t nth, uint64_t id,
                         SondeGraphWriter *writer)
{
    const SondeOrigin *origin = &origins->objects.items[nth];

    sonde_graph_trace(writer, FIRST_TRACE + nth, origin->n_frames);
    for (uint32_t i = 0; i < origin->n_frames; i++)
        sonde_graph_frame(writer, &origins->frames.items[origin->first_frame + i]);
    sonde_graph_allocation(writer, id, FIRST_TRACE + nth, origin->collections_survived,
                           origin->age_ns);
}
