#include "terminal.h"

#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include <sonde/print.h>

#include "command.h"

#define REDRAW_NS (200 * SONDE_MS)

static _Atomic int64_t next_draw_ns;
static atomic_bool drawn;
static sem_t signalled;
static volatile sig_atomic_t caught;

static void draw(void *unused, const char *stage, uint64_t done, uint64_t total)
{
    int64_t now = sonde_now_ns();
    if (now < next_draw_ns)
        return;

    g_autofree char *text = sonde_printable(stage);
    next_draw_ns = now + REDRAW_NS;
    drawn = true;
    if (total)
        fprintf(stderr, "\r\033[K%s… %.0f%%", text, 100.0 * done / total);
    else
        fprintf(stderr, "\r\033[K%s…", text);
}

const SondeProgress *sonde_terminal_progress(void)
{
    static const SondeProgress progress = {draw};

    next_draw_ns = sonde_now_ns() + REDRAW_NS;
    return isatty(STDERR_FILENO) ? &progress : nullptr;
}

void sonde_terminal_erase_progress(void)
{
    if (atomic_exchange(&drawn, false))
        fputs("\r\033[K", stderr);
}

void sonde_cli_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_auto(GStrv) lines = g_strsplit(message, "\n", -1);
    sonde_terminal_erase_progress();
    for (char **line = lines; *line; line++) {
        g_autofree char *text = sonde_printable(*line);
        fprintf(stderr, "%s%s\n", line == lines ? "sonde: " : "", text);
    }
}

static void on_signal(int number)
{
    caught = number;
    sem_post(&signalled);
}

/* Cancelling takes locks, so a handler cannot do it. */
static void *await_signal(void *cancel)
{
    while (sem_wait(&signalled) != 0)
        ;
    g_cancellable_cancel(cancel);
    return nullptr;
}

void sonde_terminal_cancel_on_signal(GCancellable *cancel)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESETHAND}, before;

    sem_init(&signalled, 0, 0);
    g_thread_unref(g_thread_new("signals", await_signal, g_object_ref(cancel)));
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (sigaction(numbers[i], nullptr, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, nullptr);
}

void sonde_terminal_reraise(void)
{
    if (caught)
        raise(caught);
}
