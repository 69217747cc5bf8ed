/* top.c: hot methods, threads and the heap, live in a terminal. */
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "../command.h"
#include "screen.h"

/* Flushes come each second, and whenever another client asks for something. */
#define REDRAW_AFTER_NS (700 * SONDE_MS)
#define KEPT_BYTES (32 << 20)

typedef struct {
    SondeScreen screen;
    SondeProfile *profile;
    GCancellable *finish;
    int64_t drawn_ns, frames_left;
} Top;

static atomic_bool by_total;

static void *read_keys(void *finish)
{
    for (char key; read(STDIN_FILENO, &key, 1) == 1 && key != 'q';)
        if (key == 't' || key == 'o')
            by_total = key == 't';
    g_cancellable_cancel(finish);
    return nullptr;
}

static gboolean on_block(void *data, const SondeBlockView *block, GError **error)
{
    Top *top = data;
    if (!sonde_profile_feed(top->profile, block, error))
        return FALSE;
    sonde_profile_bound(top->profile, KEPT_BYTES, KEPT_BYTES / 16);
    sonde_profile_compact(&top->profile);

    SondeRange span = sonde_profile_span(top->profile);
    if (span.end_ns - MAX(span.begin_ns, top->drawn_ns) < REDRAW_AFTER_NS ||
        g_cancellable_is_cancelled(top->finish))
        return TRUE;

    struct winsize size;
    if (top->screen.is_terminal && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row) {
        top->screen.columns = size.ws_col;
        top->screen.rows = size.ws_row;
    }
    top->screen.by_total = by_total;
    top->drawn_ns = span.end_ns;
    if (--top->frames_left == 0)
        g_cancellable_cancel(top->finish);
    return sonde_screen_draw(&top->screen, top->profile, error);
}

/* Another screen, with no cursor and no wrapping; keys come at once, and Ctrl+Z is off. */
static void enter_terminal(const struct termios *before, GCancellable *finish)
{
    struct termios keys = *before;

    keys.c_lflag &= ~(ICANON | ECHO);
    keys.c_cc[VSUSP] = _POSIX_VDISABLE;
    tcsetattr(STDIN_FILENO, TCSANOW, &keys);
    fputs("\033[?1049h\033[?25l\033[?7l\033[HSampling…", stdout);
    fflush(stdout);
    g_thread_unref(g_thread_new("keys", read_keys, g_object_ref(finish)));
}

static void leave_terminal(const struct termios *before)
{
    fputs("\033[?7h\033[?25h\033[?1049l", stdout);
    fflush(stdout);
    tcsetattr(STDIN_FILENO, TCSANOW, before);
}

static gboolean show(Top *top, SondeClient *client, const char *const *arguments, GError **error)
{
    SondeRequest request = {
        sonde_client_session_command(client), arguments, nullptr, on_block, top, top->finish};
    struct termios before;

    top->screen.agent = sonde_client_agent(client);
    top->screen.is_terminal =
        !top->frames_left && isatty(STDOUT_FILENO) && tcgetattr(STDIN_FILENO, &before) == 0;
    if (top->screen.is_terminal)
        enter_terminal(&before, top->finish);
    top->profile = sonde_profile_new();
    g_auto(GStrv) answers = sonde_client_call(client, &request, nullptr, error);
    sonde_profile_unref(top->profile);
    if (top->screen.is_terminal)
        leave_terminal(&before);
    if (answers && !g_cancellable_is_cancelled(top->finish))
        sonde_cli_say("The JVM has ended, or the agent was detached.");
    return answers != nullptr;
}

static gboolean run(SondeInvocation *call, GError **error)
{
    const char *interval = sonde_query_get(call->options, "interval");
    Top top = {
        {.measure = sonde_cli_flag(call, "wall") ? "wall" : "cpu", .columns = 200, .rows = 32},
        .finish = call->cancel};

    g_ptr_array_add(call->agent_options, g_strdup(top.screen.measure));
    if (interval)
        g_ptr_array_add(call->agent_options, g_strconcat("interval=", interval, nullptr));
    g_auto(GStrv) arguments = sonde_cli_agent_arguments(call, 1, error);
    if (!arguments || !sonde_query_number(call->options, "count", &top.frames_left, error))
        return FALSE;

    g_autoptr(SondeClient) client = sonde_cli_connect(call, call->operands[0], true, error);
    return client && show(&top, client, (const char *const *)arguments, error);
}

static const SondeViewOption options[] = {
    {"wall", nullptr, "Count the time of threads that wait, too"},
    {"interval", "DURATION", "Time between samples (10ms)"},
    {"count", "N", "Print N frames as plain text, and end"},
    {nullptr},
};

const SondeCliCommand sonde_cli_top = {
    .name = "top",
    .usage = "TARGET",
    .summary = "Watch hot methods, threads and the heap, live",
    .details = "It samples while it runs, and leaves the JVM as it was.",
    .examples = "sonde top Bootstrap\n"
                "sonde top ssh://web1/shop --count 1",
    .min_operands = 1,
    .max_operands = 1,
    .takes = SONDE_TAKES_TARGET,
    .options = options,
    .run = run,
};
