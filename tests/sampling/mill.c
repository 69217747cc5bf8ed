/* The native methods of the workload Mill. */
#include <alloca.h>
#include <dlfcn.h>
#include <jni.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#define KEPT __attribute__((noinline))

static thread_local int64_t end_ns;

static int64_t cpu_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static int goes_on(void)
{
    return cpu_ns() < end_ns;
}

/* mill::Stone<int, long>::turn(long) */
static long turn(long value) __asm__("_ZN4mill5StoneIilE4turnEl");

KEPT static long turn(long value)
{
    for (int i = 0; i < 20000; i++)
        value = (long)((unsigned long)value * value + 1);
    return value;
}

KEPT static int compare(const void *a, const void *b)
{
    return (int)(turn(*(const long *)a - *(const long *)b) & 2) - 1;
}

/* Its frame is aligned at run time and of no fixed size, which takes DWARF expressions. */
KEPT static void sort(size_t n)
{
    alignas(64) volatile long seed = 7;
    long *values = alloca(n * sizeof *values);
    for (size_t i = 0; i < n; i++)
        values[i] = seed++;
    qsort(values, n, sizeof *values, compare);
}

JNIEXPORT void JNICALL Java_Mill_grind(JNIEnv *jni, jclass class, jlong duration_ns)
{
    for (end_ns = cpu_ns() + duration_ns; goes_on();)
        sort(8);
}

KEPT static void call_back(JNIEnv *jni, jclass class, jlong duration_ns)
{
    jmethodID method = (*jni)->GetStaticMethodID(jni, class, "called", "(J)V");
    (*jni)->CallStaticVoidMethod(jni, class, method, duration_ns);
}

JNIEXPORT void JNICALL Java_Mill_bounce(JNIEnv *jni, jclass class, jlong duration_ns)
{
    call_back(jni, class, duration_ns);
}

KEPT static void *run_alone(void *duration_ns)
{
    pthread_setname_np(pthread_self(), "miller");
    Java_Mill_grind(nullptr, nullptr, *(jlong *)duration_ns);
    return nullptr;
}

JNIEXPORT void JNICALL Java_Mill_grindOnThread(JNIEnv *jni, jclass class, jlong duration_ns)
{
    pthread_t thread;
    if (pthread_create(&thread, nullptr, run_alone, &duration_ns) == 0)
        pthread_join(thread, nullptr);
}

JNIEXPORT void JNICALL Java_Mill_plug(JNIEnv *jni, jclass class, jstring path, jlong duration_ns)
{
    const char *text = (*jni)->GetStringUTFChars(jni, path, nullptr);
    void *library = dlopen(text, RTLD_NOW);
    (*jni)->ReleaseStringUTFChars(jni, path, text);
    if (!library)
        abort();

    long (*run)(long, int (*)(void)) = dlsym(library, "north");
    if (!run)
        run = dlsym(library, "south");
    (*jni)->CallStaticVoidMethod(jni, class,
                                 (*jni)->GetStaticMethodID(jni, class, "plugged", "()V"));
    end_ns = cpu_ns() + duration_ns;
    run(1, goes_on);
    dlclose(library);
}

static void ignore(int signo)
{
}

/* As another profiler would, without a look at who has the signal. */
JNIEXPORT void JNICALL Java_Mill_takeSignals(JNIEnv *jni, jclass class)
{
    struct sigaction action = {.sa_handler = ignore, .sa_flags = SA_RESTART};
    sigaction(SIGSTKFLT, &action, nullptr);
    sigaction(SIGPROF, &action, nullptr);
}
