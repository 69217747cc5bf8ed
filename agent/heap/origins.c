#include "origins.h"

#include <stdlib.h>
#include <sys/param.h>

#include "agent.h"
#include "alloc/followed.h"
#include "alloc/sites.h"
#include "recorder.h"

#define USUAL_FRAMES 32
#define MOST_FRAMES 128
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

/* The leak verdict knows a survivor by the application's nearest line, so its stack reaches that.
 */
static size_t frames_to_copy(const SondeFollowed *followed, const uint32_t *frames, size_t depth)
{
    const SondeFrame *known = sonde_recorder_dictionary()->frames.items;
    const uint32_t owner = known[sonde_alloc_site_at(followed->site)->key.owner].method;

    for (size_t i = 0; followed->collections_survived && i < MIN(depth, MOST_FRAMES); i++)
        if (known[frames[i]].method == owner)
            return MIN(depth, MAX(i + 1, USUAL_FRAMES));
    return MIN(depth, USUAL_FRAMES);
}

static void copy(JNIEnv *jni, SondeOrigins *origins, const SondeFollowed *followed)
{
    size_t depth = 0;
    const uint32_t *frames = sonde_kept_frames(followed->stack, &depth);
    SondeOrigin origin = {
        .first_frame = origins->frames.n,
        .collections_survived = followed->collections_survived,
        .age_ns = sonde_now_ns() - followed->born_ns,
    };

    if (!SONDE_RESERVE(origins->objects, origins->objects.n + 1))
        return;
    if (followed->watch.place)
        origin.address = sonde_watch_address(followed->watch);
    else
        origin.object = (*jni)->NewWeakGlobalRef(jni, followed->watch.weak);
    (*jni)->ExceptionClear(jni);
    if (!origin.object && !origin.address)
        return;
    depth = frames_to_copy(followed, frames, depth);
    while (origin.n_frames < depth &&
           SONDE_PUSH(origins->frames, sonde_graph_frame_of(frames[origin.n_frames])))
        origin.n_frames++;
    origins->objects.items[origins->objects.n++] = origin;
}

static void copy_weak(JNIEnv *jni, void *origins)
{
    size_t n;
    const SondeFollowed *followed = sonde_followed(&n);

    for (size_t i = 0; i < n; i++)
        if (followed[i].watch.weak)
            copy(jni, origins, &followed[i]);
}

static void copy_placed(JNIEnv *jni, void *data)
{
    SondeOrigins *origins = data;
    size_t n;
    const SondeFollowed *followed = sonde_followed(&n);

    for (size_t i = 0; i < n; i++)
        if (followed[i].watch.place && followed[i].born_ns < origins->time_ns)
            copy(jni, origins, &followed[i]);
}

void sonde_origins_take(SondeOrigins *origins)
{
    *origins = (SondeOrigins){.time_ns = sonde_now_ns()};
    sonde_agent_run(copy_weak, origins);
    origins->n_weak = origins->objects.n;
}

void sonde_origins_add_placed(SondeOrigins *origins)
{
    sonde_agent_run(copy_placed, origins);
}

void sonde_origins_clear(JNIEnv *jni, SondeOrigins *origins)
{
    for (size_t i = 0; i < origins->n_weak; i++)
        (*jni)->DeleteWeakGlobalRef(jni, origins->objects.items[i].object);
    free(origins->objects.items);
    free(origins->frames.items);
    *origins = (SondeOrigins){};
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
