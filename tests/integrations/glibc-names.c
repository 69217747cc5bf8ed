/* glibc-names.c: what a JDK that was built for glibc misses in musl. With it, such a JDK runs on
 * musl's loader, threads and signals. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <math.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int __getpagesize(void)
{
    return getpagesize();
}

int __isnan(double number)
{
    return isnan(number);
}

int __isnanf(float number)
{
    return isnan(number);
}

char *__rawmemchr(char *at, int wanted)
{
    while (*at != (char)wanted)
        at++;
    return at;
}

char *__strdup(const char *text)
{
    return strdup(text);
}

char *__strtok_r(char *text, const char *separators, char **rest)
{
    return strtok_r(text, separators, rest);
}

void *__sched_cpualloc(size_t n)
{
    return CPU_ALLOC(n);
}

void __sched_cpufree(void *set)
{
    free(set);
}

int __vsnprintf_chk(char *out, size_t size, int flag, size_t room, const char *format, va_list list)
{
    return vsnprintf(out, size, format, list);
}

int __snprintf_chk(char *out, size_t size, int flag, size_t room, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    int length = vsnprintf(out, size, format, list);
    va_end(list);
    return length;
}

/* libstdc++ names these, and the JVM never reaches them. */
char __libc_single_threaded;
#define UNREACHED(name)                                                                            \
    void name(void)                                                                                \
    {                                                                                              \
        abort();                                                                                   \
    }
UNREACHED(__cxa_thread_atexit_impl)
UNREACHED(__strftime_l)
UNREACHED(_dl_find_object)
UNREACHED(arc4random)

void *dlvsym(void *library, const char *name, const char *version)
{
    return dlsym(library, name);
}

int malloc_trim(size_t pad)
{
    return 0;
}

/* libgcc_s has these only under an old version, which musl does not look for. */
int __cpu_model[4];

int __cpu_indicator_init(void)
{
    return 0;
}
