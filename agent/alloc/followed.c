#include "alloc/followed.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "alloc/chance.h"
#include "alloc/sites.h"
#include "recorder.h"
#include "telemetry/collections.h"

enum {
    MAX_FOLLOWED = 16384,
};

static const SondeField long_lived_fields[] = {
    {"time_ns", SONDE_FIELD_TIME},
    {"frame", SONDE_FIELD_FRAME},
    {"class", SONDE_FIELD_STRING},
    {"bytes", SONDE_FIELD_NUMBER},
};
static const SondeEventType long_lived_type = {"alloc_long_lived", SONDE_KEEP_DETAIL,
                                               long_lived_fields, SONDE_COUNT(long_lived_fields)};

static SONDE_ARRAY(SondeFollowed) followed;
static int64_t swept_count, first_born_ns;
static SondeProof proof;

const SondeFollowed *sonde_followed(size_t *n)
{
    *n = followed.n;
    return followed.items;
}

SondeProof sonde_followed_proof(void)
{
    return proof;
}

static void release(JNIEnv *jni, const SondeFollowed *object)
{
    sonde_watch_free(jni, object->watch);
    sonde_alloc_site_unref(object->site);
    sonde_kept_unref(object->stack);
}

/* Keeps the objects that `keeps` returns true for, which it may change. */
static void filter(JNIEnv *jni, bool (*keeps)(JNIEnv *, SondeFollowed *, void *), void *data)
{
    size_t n = 0;

    for (size_t i = 0; i < followed.n; i++) {
        SondeFollowed *object = &followed.items[i];
        if (keeps(jni, object, data))
            followed.items[n++] = *object;
        else
            release(jni, object);
    }
    followed.n = n;
}

/* Thinning. Whatever is dropped, the weight of what stays rises to make up for it. */

/* A site's objects that have proved long-lived, or its others. */
typedef struct {
    size_t n;
    double bytes, step, carried;
} Group;

static size_t group_of(const SondeFollowed *object)
{
    return 2 * (size_t)object->site + object->is_long_lived;
}

/* Lines up the group's bytes and keeps an object at every step, so that its total hardly moves. */
static bool falls_on_step(JNIEnv *jni, SondeFollowed *object, void *groups)
{
    Group *group = (Group *)groups + group_of(object);
    double bytes = sonde_followed_bytes(object);

    if (bytes >= group->step)
        return true;
    group->carried += bytes;
    if (group->carried < group->step)
        return false;
    group->carried -= group->step;
    object->objects = group->step / object->size;
    return true;
}

/* Halves the groups that have the most objects, which leaves a small leak its few. */
static void thin_crowded_sites(JNIEnv *jni)
{
    size_t n_groups = 2 * (size_t)sonde_alloc_sites_limit(), n_used = 0;
    Group *groups = calloc(n_groups, sizeof *groups);

    if (!groups)
        return;
    for (size_t i = 0; i < followed.n; i++) {
        Group *group = &groups[group_of(&followed.items[i])];
        n_used += group->n++ == 0;
        group->bytes += sonde_followed_bytes(&followed.items[i]);
    }
    for (Group *group = groups; group < groups + n_groups; group++) {
        if (group->n && group->n * n_used >= followed.n) {
            group->step = 2 * group->bytes / group->n;
            group->carried = sonde_chance() * group->step;
        }
    }
    filter(jni, falls_on_step, groups);
    free(groups);
}

/* Sweeping */

static void record_long_lived(const SondeFollowed *object)
{
    const SondeAllocationSite *site = sonde_alloc_site_at(object->site);

    sonde_recorder_event(&long_lived_type,
                         (int64_t[]){object->born_ns, site->key.frame, site->key.class,
                                     llround(sonde_followed_bytes(object))});
}

typedef struct {
    int64_t n_collections;
    int64_t tried_before_ns; /* what was born before this had met a collection by the last sweep */
} Sweep;

static bool survives(JNIEnv *jni, SondeFollowed *object, void *data)
{
    const Sweep *sweep = data;
    bool was_tried = object->born_ns < sweep->tried_before_ns;

    if (sonde_watch_is_dead(jni, object->watch)) {
        if (was_tried)
            sonde_alloc_site_lose(object->site, sonde_followed_bytes(object), object->born_ns,
                                  proof.survivor_before_ns);
        return false;
    }

    if (!was_tried)
        object->was_early =
            object->born_ns - sweep->tried_before_ns < proof.survivor_before_ns - object->born_ns;
    object->collections_survived = object->collections_survived
                                       ? object->collections_survived + sweep->n_collections
                                       : sonde_collections_since(object->born_ns);
    if (!object->is_long_lived && object->born_ns < proof.long_lived_before_ns) {
        object->is_long_lived = true;
        record_long_lived(object);
    }
    return true;
}

/* A sample may come out of the queue after the sweep for the collection that it has met. */
static bool is_alive_on_arrival(JNIEnv *jni, SondeFollowed *object)
{
    return object->born_ns >= proof.survivor_before_ns || survives(jni, object, &(Sweep){});
}

void sonde_followed_add(JNIEnv *jni, const SondeFollowed *sample)
{
    SondeFollowed object = *sample;

    if (!first_born_ns)
        first_born_ns = object.born_ns;
    if (followed.n >= MAX_FOLLOWED)
        thin_crowded_sites(jni);
    if (!object.site || followed.n >= MAX_FOLLOWED || !is_alive_on_arrival(jni, &object) ||
        !SONDE_PUSH(followed, object))
        release(jni, &object);
}

bool sonde_followed_sweep(JNIEnv *jni)
{
    Sweep sweep = {sonde_collections()->count - swept_count,
                   MAX(proof.survivor_before_ns, first_born_ns)};
    SondeProof next = sonde_proof_now(proof);

    if (!sweep.n_collections && next.checked_ns == proof.checked_ns)
        return false;
    swept_count += sweep.n_collections;
    proof = next;
    filter(jni, survives, &sweep);
    if (!sonde_watches_work())
        sonde_followed_clear(jni);
    return true;
}

void sonde_followed_clear(JNIEnv *jni)
{
    for (size_t i = 0; i < followed.n; i++)
        release(jni, &followed.items[i]);
    free(followed.items);
    memset(&followed, 0, sizeof followed);
    proof = (SondeProof){};
    first_born_ns = 0;
}
