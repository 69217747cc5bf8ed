#include "yourkit.h"

#include <stdio.h>
#include <string.h>

/* At the end of theirs, * is any value and # is a number. In ours, * is that value. */
static const struct {
    const char *theirs, *ours;
} table[] = {
    {"sampling", "cpu"},
    {"async_sampling_cpu", "cpu"},
    {"async_sampling_periodic", "wall"},
    {"call_counting", "counting"},
    {"monitors", "locks"},
    {"alloceach=#", "alloc"},
    {"allocsampled", "alloc"},
    {"exceptions=on", "exceptions"},
    {"sessionname=*", "name=*"},
    {"delay=#", "delay=*ms"},
    {"port=#-", "port=*"}, /* of a range, the first */
    {"onexit=snapshot", "trigger=exit"},
    {"onexit=memory", "trigger=exit:memory"},
    {"usedmem=*", "trigger=heap:*:memory,trigger-hold=0"},
    {"usedmemhprof=*", "trigger=heap:*:hprof,trigger-hold=0"},
    {"periodicperf=#", "trigger=every:*s"},
    {"periodicmem=#", "trigger=every:*s:memory"},
    {"periodichprof=#", "trigger=every:*s:hprof"},
    /* These turn off what costs nothing here until it is asked for. */
    {"exceptions=off", ""},
    {"exceptions=disable", ""},
    {"disablestacktelemetry", ""},
    {"disableexceptiontelemetry", ""},
    {"disablealloc", ""},
    {"disabletracing", ""},
    {"disablenatives", ""},
    {"disableoomedumper", ""},
    {"disablej2ee", ""},
    {"disableall", ""},
    {"probe_disable=*", ""},
    {"logdir=*", ""},
};

/* Returns the value within the item, or nullptr if the item is another one. */
static const char *match(const char *theirs, const char *item, size_t *length)
{
    size_t fixed = strcspn(theirs, "*#");
    if (strncmp(item, theirs, fixed) != 0)
        return nullptr;

    const char *value = item + fixed;
    *length = theirs[fixed] == '*'   ? strlen(value)
              : theirs[fixed] == '#' ? strspn(value, "0123456789")
                                     : 0;
    if (!theirs[fixed])
        return *value ? nullptr : value;
    return *length && value[*length] == theirs[fixed + 1] ? value : nullptr;
}

static void substitute(const char *ours, const char *value, size_t length, char *list, size_t size)
{
    size_t used = 0;

    for (; *ours && used + 2 < size; ours++) {
        if (*ours != '*')
            list[used++] = *ours;
        for (size_t i = 0; *ours == '*' && i < length && used + 2 < size; i++) {
            list[used++] = value[i];
            if (value[i] == ',')
                list[used++] = ',';
        }
    }
    list[used] = '\0';
}

bool sonde_yourkit_translate(const char *item, char *list, size_t size)
{
    for (size_t i = 0; i < SONDE_COUNT(table); i++) {
        size_t length;
        const char *value = match(table[i].theirs, item, &length);
        if (value) {
            substitute(table[i].ours, value, length, list, size);
            return true;
        }
    }
    return false;
}
