#include "screen.h"

#include <sonde/print.h>
#include <sonde/stacks.h>

#define WINDOW_NS (5 * SONDE_SECOND)
#define MAX_THREADS 8
#define FIXED_ROWS 7

typedef struct {
    const SondeScreen *screen;
    GString *text;
    double window_ns;
} Frame;

static void G_GNUC_PRINTF(3, 4) add_line(Frame *frame, bool bold, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *line = sonde_printable(raw);
    if (frame->screen->is_terminal)
        g_string_append_printf(frame->text, "\033[2K%s%s\033[m\n", bold ? "\033[1m" : "", line);
    else
        g_string_append_printf(frame->text, "%s\n", line);
}

static char *latest(SondeProfile *profile, const char *gauge, SondeColumnType type)
{
    size_t n;
    const SondePoint *points = sonde_profile_gauge(profile, gauge, &n);

    if (!n)
        return g_strdup("?");
    SondeCell cell = {points[n - 1].value};
    if (type == SONDE_COLUMN_PERCENT)
        cell.real = (double)points[n - 1].value / 1e4;
    return sonde_cell_format(type, cell);
}

static void add_header(Frame *frame, SondeProfile *profile)
{
    const SondeAgentInfo *agent = frame->screen->agent;
    const char *command = sonde_profile_property(profile, "command");
    g_autofree char *cpu = latest(profile, "cpu_ppm", SONDE_COLUMN_PERCENT);
    g_autofree char *used = latest(profile, "heap_used_bytes", SONDE_COLUMN_BYTES);
    g_autofree char *limit = latest(profile, "heap_limit_bytes", SONDE_COLUMN_BYTES);
    g_autofree char *live = latest(profile, "heap_after_gc_bytes", SONDE_COLUMN_BYTES);
    g_autofree char *threads = latest(profile, "threads", SONDE_COLUMN_COUNT);

    add_line(frame, true, "%d  %s", agent->pid, *agent->name || !command ? agent->name : command);
    add_line(frame, false, "CPU %s   Heap %s of %s (after GC %s)   Threads %s%s", cpu, used, limit,
             live, threads, sonde_profile_property(profile, "paused") ? "   PAUSED" : "");
    add_line(frame, false, "Last %.0f s; 100%% is one core.%s", frame->window_ns / SONDE_SECOND,
             frame->screen->is_terminal ? "   o: by own time   t: by total   q: quit" : "");
}

static double percent(const Frame *frame, SondeCost cost)
{
    return 100.0 * (double)cost.weight / frame->window_ns;
}

/* Returns how many it listed. */
static int add_threads(Frame *frame, const SondeStacks *stacks, SondeProfile *profile)
{
    g_autoptr(GArray) shares = sonde_stacks_by_thread(stacks, profile);
    int n = MIN((int)shares->len, MIN(MAX_THREADS, frame->screen->rows / 5));

    add_line(frame, false, "%s", "");
    add_line(frame, true, "%7s  %s", "TIME", "THREAD");
    for (int i = 0; i < n; i++) {
        const SondeThreadShare *share = &g_array_index(shares, SondeThreadShare, i);
        add_line(frame, false, "%6.1f%%  %s", percent(frame, share->total), share->name);
    }
    return n;
}

static int heaviest_first(const void *left, const void *right, void *data)
{
    const SondeCallNode *a = left, *b = right;
    bool by_total = ((const SondeScreen *)data)->by_total;
    int64_t x = (by_total ? a->total : a->own).weight, y = (by_total ? b->total : b->own).weight;

    return (x < y) - (x > y);
}

static void add_methods(Frame *frame, const SondeStacks *stacks, int rows)
{
    g_autofree SondeCallNode *nodes = sonde_stacks_by_site(stacks);

    for (size_t i = 0; i < stacks->n_sites; i++)
        nodes[i].site = i;
    qsort_r(nodes, stacks->n_sites, sizeof *nodes, heaviest_first, (void *)frame->screen);
    add_line(frame, false, "%s", "");
    add_line(frame, true, "%7s %7s  %s", "OWN", "TOTAL", "METHOD");
    for (size_t i = 0; i < stacks->n_sites && rows > 0; i++) {
        const SondeCallNode *node = &nodes[i];
        if (!node->site || !(frame->screen->by_total ? node->total : node->own).weight)
            continue;

        /* The end of a name says the most. */
        const char *name = stacks->sites[node->site].name;
        long excess = g_utf8_strlen(name, -1) - MAX(frame->screen->columns - 18, 10);
        add_line(frame, false, "%6.1f%% %6.1f%%  %s%s", percent(frame, node->own),
                 percent(frame, node->total), excess > 0 ? "…" : "",
                 excess > 0 ? g_utf8_offset_to_pointer(name, excess + 1) : name);
        rows--;
    }
}

gboolean sonde_screen_draw(const SondeScreen *screen, SondeProfile *profile, GError **error)
{
    SondeRange range = sonde_profile_span(profile);
    g_autoptr(SondeQuery) query = sonde_query_new();

    range.begin_ns = MAX(range.begin_ns, range.end_ns - WINDOW_NS);
    sonde_query_set_range(query, range);
    sonde_query_set(query, "measure", screen->measure);
    g_autoptr(SondeStacks) stacks = sonde_stacks_new(profile, query, false, nullptr, error);
    if (!stacks)
        return FALSE;

    g_autoptr(GString) text = g_string_new(screen->is_terminal ? "\033[H" : "");
    Frame frame = {screen, text, (double)MAX(range.end_ns - range.begin_ns, 1)};
    add_header(&frame, profile);
    int n_threads = add_threads(&frame, stacks, profile);
    add_methods(&frame, stacks, screen->rows - FIXED_ROWS - n_threads - 1);
    printf("%s%s", text->str, screen->is_terminal ? "\033[J" : "\n");
    return sonde_print_finish(stdout, error);
}
