/* An agent that interrupts the main thread for each millisecond of CPU time, and does nothing else.
 * No sampler can cost less. */
#include <fcntl.h>
#include <jni.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

static void on_signal(int signo, siginfo_t *info, void *ucontext)
{
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct perf_event_attr event = {.size = sizeof event,
                                    .type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_CPU_CLOCK,
                                    .sample_period = 1000000};
    int fd = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
    return fd < 0 || sigaction(SIGPROF, &action, NULL) ||
           fcntl(fd, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, gettid()}) ||
           fcntl(fd, F_SETSIG, SIGPROF) || fcntl(fd, F_SETFL, O_ASYNC);
}
