#include "curve.h"

/* An edge is a time above four bits: whether it begins a stretch, and the state. So edges sort by
 * time, and at one time the ends go first. */
#define BEGINS 8
#define TIME_SHIFT 4
#define LAST_TIME_NS (INT64_MAX >> (TIME_SHIFT + 1))

enum {
    EDGES_PER_MARK = 16,
    DIGIT_BITS = 11
};

/* The function and its integral, just after an edge. Sums wrap, which their differences survive. */
typedef struct {
    int64_t time_ns;
    int32_t threads[SONDE_N_STATES];
    uint64_t sums_ns[SONDE_N_STATES];
} Mark;

struct SondeCurve {
    SONDE_ARRAY(uint64_t) edges;
    bool is_unsorted;
    Mark *marks; /* the nth is from before edge n * EDGES_PER_MARK */
    size_t n_marks;
};

SondeCurve *sonde_curve_new(void)
{
    return g_new0(SondeCurve, 1);
}

void sonde_curve_free(SondeCurve *curve)
{
    if (!curve)
        return;
    free(curve->edges.items);
    g_free(curve->marks);
    g_free(curve);
}

static int64_t clamp_time(int64_t time_ns)
{
    return CLAMP(time_ns, 0, LAST_TIME_NS);
}

static int64_t time_of(uint64_t edge)
{
    return (int64_t)(edge >> TIME_SHIFT);
}

static void reserve(SondeCurve *curve, size_t more)
{
    if (!SONDE_RESERVE(curve->edges, curve->edges.n + more))
        g_error("Out of memory for the timeline");
}

void sonde_curve_add(SondeCurve *curve, int64_t time_ns, int64_t duration_ns, SondeState state)
{
    uint64_t begin = (uint64_t)clamp_time(time_ns) << TIME_SHIFT | state;
    uint64_t end = (uint64_t)clamp_time(sonde_sum(time_ns, duration_ns)) << TIME_SHIFT | state;
    uint64_t *last = curve->edges.n ? &curve->edges.items[curve->edges.n - 1] : nullptr;
    if (end <= begin)
        return;
    if (last && *last == begin) {
        *last = end;
        return;
    }
    curve->is_unsorted |= last && *last > (begin | BEGINS);
    reserve(curve, 2);
    curve->edges.items[curve->edges.n++] = begin | BEGINS;
    curve->edges.items[curve->edges.n++] = end;
}

void sonde_curve_add_all(SondeCurve *curve, const SondeCurve *others)
{
    if (others->edges.n == 0)
        return;
    reserve(curve, others->edges.n);
    memcpy(curve->edges.items + curve->edges.n, others->edges.items,
           others->edges.n * sizeof(uint64_t));
    curve->edges.n += others->edges.n;
    curve->is_unsorted = true;
}

/* A pool has millions, and a live timeline sorts them again and again. */
static void sort(uint64_t *edges, size_t n)
{
    g_autofree uint64_t *spare = g_new(uint64_t, n);
    uint64_t *from = edges, *to = spare, bits = 0;

    for (size_t i = 0; i < n; i++)
        bits |= edges[i];
    for (int shift = 0; shift < 64 && bits >> shift; shift += DIGIT_BITS) {
        size_t starts[(1 << DIGIT_BITS) + 1] = {};
        for (size_t i = 0; i < n; i++)
            starts[(from[i] >> shift) % (1 << DIGIT_BITS) + 1]++;
        for (size_t digit = 1; digit < G_N_ELEMENTS(starts); digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < n; i++)
            to[starts[(from[i] >> shift) % (1 << DIGIT_BITS)]++] = from[i];
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != edges)
        memcpy(edges, from, n * sizeof *edges);
}

static void advance(Mark *mark, int64_t time_ns)
{
    for (int state = 0; state < SONDE_N_STATES; state++)
        mark->sums_ns[state] += (uint64_t)mark->threads[state] * (time_ns - mark->time_ns);
    mark->time_ns = time_ns;
}

/* Returns the change in the number of threads. */
static int pass(Mark *mark, uint64_t edge)
{
    int change = edge & BEGINS ? 1 : -1;

    advance(mark, time_of(edge));
    mark->threads[edge % BEGINS] += change;
    return change;
}

int sonde_curve_finish(SondeCurve *curve)
{
    Mark mark = {};
    int alive = 0, most = 0;

    if (curve->is_unsorted)
        sort(curve->edges.items, curve->edges.n);
    curve->marks = g_new(Mark, curve->edges.n / EDGES_PER_MARK + 1);
    curve->marks[curve->n_marks++] = mark;
    for (size_t i = 0; i < curve->edges.n; i++) {
        alive += pass(&mark, curve->edges.items[i]);
        most = MAX(most, alive);
        if ((i + 1) % EDGES_PER_MARK == 0)
            curve->marks[curve->n_marks++] = mark;
    }
    return most;
}

typedef struct {
    Mark mark;
    size_t next; /* edge */
} Cursor;

/* Only forwards. */
static void seek(const SondeCurve *curve, Cursor *cursor, int64_t time_ns)
{
    size_t low = cursor->next / EDGES_PER_MARK + 1, high = curve->n_marks;

    if (low < high && curve->marks[low].time_ns <= time_ns) {
        while (high - low > 1) {
            size_t middle = (low + high) / 2;
            *(curve->marks[middle].time_ns <= time_ns ? &low : &high) = middle;
        }
        *cursor = (Cursor){curve->marks[low], low * EDGES_PER_MARK};
    }
    while (cursor->next < curve->edges.n && time_of(curve->edges.items[cursor->next]) <= time_ns)
        pass(&cursor->mark, curve->edges.items[cursor->next++]);
    advance(&cursor->mark, time_ns);
}

void sonde_curve_mix(const SondeCurve *curve, SondeRange range, size_t n, SondeMix *mixes)
{
    int64_t begin_ns = clamp_time(range.begin_ns);
    double step_ns = (double)MAX(clamp_time(range.end_ns) - begin_ns, 0) / (double)n;
    Cursor cursor = {};

    seek(curve, &cursor, begin_ns);
    for (size_t i = 0; i < n; i++) {
        Mark before = cursor.mark;
        seek(curve, &cursor, begin_ns + (int64_t)(step_ns * (double)(i + 1)));
        float length_ns = (float)(cursor.mark.time_ns - before.time_ns);
        for (int state = 0; state < SONDE_N_STATES; state++)
            mixes[i].threads[state] =
                length_ns > 0
                    ? (float)(int64_t)(cursor.mark.sums_ns[state] - before.sums_ns[state]) /
                          length_ns
                    : (float)before.threads[state];
    }
}
