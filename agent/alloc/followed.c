#include "alloc/followed.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "alloc/chance.h"
#include "alloc/pinning.h"
#include "alloc/proof.h"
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
static int64_t swept_count, swept_proof_ns;

const SondeFollowed *sonde_followed(size_t *n)
{
    *n = followed.n;
    return followed.items;
}

static void release(JNIEnv *jni, const SondeFollowed *object)
{
    (*jni)->DeleteWeakGlobalRef(jni, object->object);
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
    double bytes = object->objects * object->size;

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
        group->bytes += followed.items[i].objects * followed.items[i].size;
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

void sonde_followed_add(JNIEnv *jni, const SondeFollowed *object)
{
    if (followed.n >= MAX_FOLLOWED)
        thin_crowded_sites(jni);
    if (!object->site || followed.n >= MAX_FOLLOWED || !SONDE_PUSH(followed, *object))
        release(jni, object);
}

/* Sweeping */

static void record_long_lived(const SondeFollowed *object)
{
    const SondeAllocationSite *site = sonde_alloc_site_at(object->site);

    sonde_recorder_event(&long_lived_type, (int64_t[]){object->born_ns, site->frame, site->class,
                                                       llround(object->objects * object->size)});
}

static bool survives(JNIEnv *jni, SondeFollowed *object, void *n_collections)
{
    /* Unlike any other use of a weak reference, this does not keep its object alive. */
    if ((*jni)->IsSameObject(jni, object->object, NULL))
        return false;

    object->collections_survived = object->collections_survived
                                       ? object->collections_survived + *(int64_t *)n_collections
                                       : sonde_collections_since(object->born_ns);
    if (!object->is_long_lived &&
        object->born_ns < sonde_proof_for(object->size).long_lived_before_ns) {
        object->is_long_lived = true;
        record_long_lived(object);
    }
    return true;
}

bool sonde_followed_sweep(JNIEnv *jni)
{
    int64_t n_collections = sonde_collections()->count - swept_count;

    if (!n_collections && swept_proof_ns == sonde_proof().checked_ns)
        return false;
    if (swept_proof_ns != sonde_proof().checked_ns)
        sonde_pinning_forget();
    swept_count += n_collections;
    swept_proof_ns = sonde_proof().checked_ns;
    filter(jni, survives, &n_collections);
    return true;
}

void sonde_followed_clear(JNIEnv *jni)
{
    for (size_t i = 0; i < followed.n; i++)
        release(jni, &followed.items[i]);
    free(followed.items);
    memset(&followed, 0, sizeof followed);
}
