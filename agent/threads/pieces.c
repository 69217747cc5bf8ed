#include "threads/pieces.h"

#include "recorder.h"

#define SHORTEST_APART_NS SONDE_MS

enum {
    MOST_APART_PER_FLUSH = 2000
};

/* A sum has no duration. */
static const SondeField wait_fields[] = {
    {"time_ns", SONDE_FIELD_TIME},      {"duration_ns", SONDE_FIELD_NUMBER},
    {"wait_ns", SONDE_FIELD_NUMBER},    {"count", SONDE_FIELD_NUMBER},
    {"class", SONDE_FIELD_STRING},      {"waiter", SONDE_FIELD_THREAD},
    {"stack", SONDE_FIELD_STACK},       {"owner", SONDE_FIELD_THREAD},
    {"owner_stack", SONDE_FIELD_STACK},
};
static const SondeEventType wait_type = {"lock_wait", SONDE_KEEP_DETAIL, wait_fields,
                                         SONDE_COUNT(wait_fields)};

static const SondeField pinning_fields[] = {
    {"time_ns", SONDE_FIELD_TIME}, {"pinned_ns", SONDE_FIELD_NUMBER}, {"count", SONDE_FIELD_NUMBER},
    {"cause", SONDE_FIELD_STRING}, {"thread", SONDE_FIELD_THREAD},    {"stack", SONDE_FIELD_STACK},
};
static const SondeEventType pinning_type = {"pinning", SONDE_KEEP_DETAIL, pinning_fields,
                                            SONDE_COUNT(pinning_fields)};

static int n_apart;

/* The samples outlast the event, as totals. */
static void write_wait(JNIEnv *jni, const SondeTallied *piece, int64_t duration_ns)
{
    SondeSample wait = {piece->time_ns,
                        piece->weight,
                        piece->count,
                        sonde_who_id(jni, &piece->thread),
                        sonde_kept_id(piece->stack),
                        piece->label};
    SondeSample blame = wait;
    blame.thread = sonde_who_id(jni, &piece->other);
    blame.stack = sonde_kept_id(piece->other_stack);

    sonde_recorder_sample(SONDE_MEASURE_LOCKS, &wait);
    sonde_recorder_sample(SONDE_MEASURE_BLAME, &blame);
    sonde_recorder_event(&wait_type,
                         (int64_t[]){wait.time_ns, duration_ns, wait.weight, wait.count, wait.label,
                                     wait.thread, wait.stack, blame.thread, blame.stack});
}

static void write_summed_wait(JNIEnv *jni, const SondeTallied *sum)
{
    write_wait(jni, sum, 0);
}

static void write_pinning(JNIEnv *jni, const SondeTallied *sum)
{
    sonde_recorder_event(&pinning_type,
                         (int64_t[]){sum->time_ns, sum->weight, sum->count, sum->label,
                                     sonde_who_id(jni, &sum->thread), sonde_kept_id(sum->stack)});
}

static SondeTally waits = {write_summed_wait}, pinnings = {write_pinning};

void sonde_piece_of_wait(JNIEnv *jni, const SondeTallied *piece)
{
    if (piece->weight >= SHORTEST_APART_NS && n_apart < MOST_APART_PER_FLUSH) {
        n_apart++;
        write_wait(jni, piece, piece->weight);
    } else {
        sonde_tally_add(jni, &waits, piece);
    }
}

void sonde_piece_of_pinning(JNIEnv *jni, const SondeTallied *piece)
{
    sonde_tally_add(jni, &pinnings, piece);
}

void sonde_pieces_flush(JNIEnv *jni)
{
    sonde_tally_flush(jni, &waits);
    sonde_tally_flush(jni, &pinnings);
    n_apart = 0;
}
