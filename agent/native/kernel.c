/* The kernel's functions, from /proc/kallsyms. It is read once, at the first kernel frame. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "native/names.h"

enum {
    MAX_NAME = 128,
    /* No function is this long: the address is in code that was loaded later. */
    MAX_FUNCTION_BYTES = 1 << 16
};

typedef struct __attribute__((packed)) {
    uintptr_t start;
    uint32_t name;
} Symbol;

static SONDE_ARRAY(Symbol) symbols;
static SONDE_ARRAY(char) names;

static bool add_line(const char *line)
{
    char *rest;
    uintptr_t start = strtoull(line, &rest, 16);
    /* Addresses are 0 for those who may not see them. */
    if (!start || strlen(rest) < 4)
        return false;

    const char *name = rest + 3;
    size_t length = strcspn(name, ".\t\n");
    if (!strchr("tTwW", rest[1]) || length == 0 || length >= MAX_NAME ||
        strncmp(name, "__pfx_", 6) == 0)
        return true;
    if (!SONDE_RESERVE(names, names.n + length + 1) ||
        !SONDE_PUSH(symbols, (Symbol){start, names.n}))
        return false;
    memcpy(names.items + names.n, name, length);
    names.n += length + 1;
    return true;
}

static int by_start(const void *a, const void *b)
{
    uintptr_t first = ((const Symbol *)a)->start, second = ((const Symbol *)b)->start;
    return (first > second) - (first < second);
}

static void load(void)
{
    char line[1024];
    FILE *file = fopen("/proc/kallsyms", "re");
    if (!file)
        return;
    while (fgets(line, sizeof line, file) && add_line(line))
        continue;
    fclose(file);
    if (symbols.n)
        qsort(symbols.items, symbols.n, sizeof *symbols.items, by_start);
}

uint32_t sonde_kernel_frame(uintptr_t pc)
{
    static bool is_loaded;
    char name[MAX_NAME] = "[kernel]";

    if (!is_loaded)
        load();
    is_loaded = true;

    size_t low = 0;
    for (size_t high = symbols.n; low < high;) {
        size_t middle = (low + high) / 2;
        if (symbols.items[middle].start <= pc)
            low = middle + 1;
        else
            high = middle;
    }
    if (low > 0 && pc - symbols.items[low - 1].start < MAX_FUNCTION_BYTES)
        snprintf(name, sizeof name, "%s", names.items + symbols.items[low - 1].name);
    return sonde_function_frame(name, "kernel", SONDE_FRAME_KERNEL);
}
