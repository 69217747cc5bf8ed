#include "threads/kept.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <sonde/index.h>

#include "agent.h"
#include "recorder.h"
#include "vm/stack.h"

enum {
    /* What stacks that nobody refers to may take, in case they come again. */
    SPARE_BYTES = 2 << 20,
    MAX_BYTES = 64 << 20,
    MAX_JVMTI_FRAMES = SONDE_MAX_STACK_WORDS / 2
};

struct SondeKept {
    uint64_t hash;
    uint32_t references, id, generation, n_frames;
    SondeState state;
    bool has_state, knows_locking;
    uint16_t n_locking; /* frames at the top that are the JDK's way of waiting */
    uint32_t frames[];
};

static SONDE_ARRAY(SondeKept *) all;
static SondeIndex by_hash;
static size_t bytes, bytes_after_sweep;

static size_t size_for(size_t n_frames)
{
    return sizeof(SondeKept) + n_frames * sizeof(uint32_t);
}

void sonde_kept_sweep(void)
{
    size_t n = 0;

    sonde_index_clear(&by_hash);
    for (size_t i = 0; i < all.n; i++) {
        SondeKept *kept = all.items[i];
        if (kept->references) {
            all.items[n++] = kept;
            sonde_index_put(&by_hash, kept->hash, n);
        } else {
            bytes -= size_for(kept->n_frames);
            free(kept);
        }
    }
    all.n = n;
    bytes_after_sweep = bytes;
}

static SondeKept *add(uint64_t hash, const uint32_t *frames, size_t n_frames)
{
    static size_t offered_bytes;

    offered_bytes += size_for(n_frames);
    if (offered_bytes > SPARE_BYTES + bytes_after_sweep / 2) {
        sonde_kept_sweep();
        offered_bytes = 0;
    }
    SondeKept *kept = bytes < MAX_BYTES ? malloc(size_for(n_frames)) : nullptr;
    if (!kept || !SONDE_PUSH(all, kept)) {
        free(kept);
        return nullptr;
    }
    *kept = (SondeKept){hash, 1, .n_frames = n_frames};
    memcpy(kept->frames, frames, n_frames * sizeof *frames);
    bytes += size_for(n_frames);
    sonde_index_put(&by_hash, hash, all.n);
    return kept;
}

SondeKept *sonde_kept_new(JNIEnv *jni, const uint64_t *words, size_t n_words)
{
    uint64_t hash = sonde_hash(words, n_words * sizeof *words);
    uint32_t place = sonde_index_get(&by_hash, hash);
    if (place)
        return sonde_kept_ref(all.items[place - 1]);

    uint32_t *frames;
    size_t n_frames = sonde_stack_decode_frames(jni, words, n_words, &frames);
    return add(hash, frames, n_frames);
}

SondeKept *sonde_kept_note(JNIEnv *jni, SondeNote note)
{
    uint64_t word = sonde_raw(SONDE_RAW_NOTE, note);
    return sonde_kept_new(jni, &word, 1);
}

SondeKept *sonde_kept_from_jvmti(JNIEnv *jni, const jvmtiFrameInfo *frames, size_t n_frames)
{
    static uint64_t words[SONDE_MAX_STACK_WORDS];

    if (n_frames == 0)
        return sonde_kept_note(jni, SONDE_NOTE_NO_JAVA_FRAMES);
    return sonde_kept_new(jni, words,
                          sonde_stack_from_jvmti(frames, n_frames, words, SONDE_COUNT(words)));
}

SondeKept *sonde_kept_of_thread(JNIEnv *jni, jthread thread)
{
    static jvmtiFrameInfo frames[MAX_JVMTI_FRAMES + 1];
    jvmtiEnv *jvmti = sonde_agent_jvmti();
    jint n;

    if ((*jvmti)->GetStackTrace(jvmti, thread, 0, SONDE_COUNT(frames), frames, &n))
        return nullptr;
    return sonde_kept_from_jvmti(jni, frames, n);
}

SondeKept *sonde_kept_ref(SondeKept *kept)
{
    if (kept)
        kept->references++;
    return kept;
}

void sonde_kept_unref(SondeKept *kept)
{
    if (kept)
        kept->references--;
}

void sonde_kept_move(SondeKept **place, SondeKept *kept)
{
    sonde_kept_unref(*place);
    *place = kept;
}

uint32_t sonde_kept_id(SondeKept *kept)
{
    SondeDictionary *dictionary = sonde_recorder_dictionary();
    if (!kept)
        return sonde_dictionary_push(dictionary, 0, sonde_note_frame(SONDE_NOTE_NOT_SAMPLED));

    if (kept->generation != sonde_recorder_generation())
        kept->id = sonde_dictionary_stack(dictionary, kept->frames, kept->n_frames);
    kept->generation = sonde_recorder_generation();
    return kept->id;
}

const uint32_t *sonde_kept_frames(const SondeKept *kept, size_t *n)
{
    *n = kept ? kept->n_frames : 0;
    return kept ? kept->frames : nullptr;
}

static bool is_at(const SondeKept *kept, size_t depth, const char *prefix)
{
    const SondeDictionary *dictionary = sonde_recorder_dictionary();
    if (depth >= kept->n_frames)
        return false;
    uint32_t method = dictionary->frames.items[kept->frames[depth]].method;
    return strncmp(dictionary->methods.items[method].full_name, prefix, strlen(prefix)) == 0;
}

static bool is_parking(const SondeKept *kept, size_t depth)
{
    static const char *const prefixes[] = {
        "sun.misc.Unsafe.park",
        "jdk.internal.misc.Unsafe.park",
        "java.lang.VirtualThread.park",
        "java.lang.System$",
        "jdk.internal.misc.VirtualThr",
        "java.util.concurrent.locks.LockSupport.park",
        "java.lang.VirtualThread.yield",
        "jdk.internal.vm.Continuation.yield",
        "java.lang.VirtualThread.notifyJvmti",
        "java.lang.VirtualThread.unmount",
    };
    for (size_t i = 0; i < SONDE_COUNT(prefixes); i++) {
        if (is_at(kept, depth, prefixes[i]))
            return true;
    }
    return false;
}

SondeKept *sonde_kept_without_top(SondeKept *kept, size_t n)
{
    if (!kept || n == 0 || n >= kept->n_frames)
        return sonde_kept_ref(kept);

    uint64_t hash = sonde_hash(&kept->hash, sizeof kept->hash) + n;
    uint32_t place = sonde_index_get(&by_hash, hash);
    return place ? sonde_kept_ref(all.items[place - 1])
                 : add(hash, kept->frames + n, kept->n_frames - n);
}

SondeKept *sonde_kept_without_locking(SondeKept *kept)
{
    while (kept && !kept->knows_locking &&
           (is_parking(kept, kept->n_locking) ||
            is_at(kept, kept->n_locking, "java.util.concurrent.locks.")))
        kept->n_locking++;
    if (kept)
        kept->knows_locking = true;
    return sonde_kept_without_top(kept, kept ? kept->n_locking : 0);
}

static SondeState find_state(const SondeKept *kept)
{
    size_t depth = 0;
    while (is_parking(kept, depth))
        depth++;
    if (is_at(kept, depth, "java.lang.Thread.sleep") ||
        is_at(kept, depth, "java.lang.VirtualThread.sleep"))
        return SONDE_STATE_SLEEPING;
    if (depth == 0)
        return is_at(kept, 0, "java.lang.Object.wait") || is_at(kept, 0, "[no Java frames]") ||
                       is_at(kept, 0, "java.lang.ref.Reference.waitFor")
                   ? SONDE_STATE_WAITING
                   : SONDE_STATE_NONE;
    if (is_at(kept, depth, "sun.nio.ch."))
        return SONDE_STATE_IO;

    while (is_at(kept, depth, "java.util.concurrent.locks.AbstractQueuedSynchronizer.") ||
           is_at(kept, depth, "java.util.concurrent.locks.AbstractQueuedLongSynchronizer."))
        depth++;
    return is_at(kept, depth, "java.util.concurrent.locks.Reentrant") ||
                   is_at(kept, depth, "java.util.concurrent.locks.StampedLock")
               ? SONDE_STATE_BLOCKED
               : SONDE_STATE_WAITING;
}

SondeState sonde_kept_state(SondeKept *kept)
{
    if (kept && !kept->has_state) {
        kept->state = find_state(kept);
        kept->has_state = true;
    }
    return kept ? kept->state : SONDE_STATE_NONE;
}

SondeState sonde_kept_state_given(SondeKept *kept, jint bits)
{
    if (bits & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER)
        return SONDE_STATE_BLOCKED;
    if (!(bits & JVMTI_THREAD_STATE_WAITING))
        return SONDE_STATE_RUNNABLE;
    return sonde_kept_state(kept) == SONDE_STATE_NONE ? SONDE_STATE_WAITING : kept->state;
}
