/* An agent that interrupts the main thread as it uses CPU time, and does nothing else. No sampler
 * can cost less. It uses a perf event, or with any option a CPU timer. */
#include <fcntl.h>
#include <jni.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define INTERVAL_NS 1000000

static void on_signal(int signo, siginfo_t *info, void *ucontext)
{
}

static int start_timer(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF};
    timer_t timer;

    event._sigev_un._tid = gettid();
    return timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) ||
           timer_settime(timer, 0, &(struct itimerspec){{0, INTERVAL_NS}, {0, 1}}, nullptr);
}

static int start_perf_event(void)
{
    struct perf_event_attr event = {.size = sizeof event,
                                    .type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_CPU_CLOCK,
                                    .sample_period = INTERVAL_NS};
    int fd = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
    return fd < 0 || fcntl(fd, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, gettid()}) ||
           fcntl(fd, F_SETSIG, SIGPROF) || fcntl(fd, F_SETFL, O_ASYNC);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    return sigaction(SIGPROF, &action, nullptr) || (options ? start_timer() : start_perf_event());
}
