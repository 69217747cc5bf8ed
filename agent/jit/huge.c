#include "jit/huge.h"

#include <sys/param.h>

#include "vm/method.h"
#include "vm/peek.h"
#include "vm/vmstructs.h"

/* Classes may be unloaded meanwhile, and their lists then lead anywhere. */
#define MAX_STEPS 500000
#define BATCH 256

typedef struct {
    int next_loader, classes, next_class, layout_helper, methods, array_data, counters;
    int64_t limit_bytes;
    uint64_t epoch;
} Walk;

/* Reads one field of each of several structures. */
static bool gather(void *to, const uintptr_t *bases, int n, int offset, size_t size)
{
    struct iovec regions[BATCH];

    for (int i = 0; i < n; i++)
        regions[i] = (struct iovec){(void *)(bases[i] + offset), size};
    return n > 0 && sonde_peek_regions(to, regions, n);
}

static void check_methods(const Walk *walk, uintptr_t *methods, int n)
{
    uintptr_t words[BATCH];
    uint16_t sizes[BATCH];
    int n_run = 0;

    /* The interpreter gives a method its counters at the first call. */
    if (!gather(words, methods, n, walk->counters, sizeof *words))
        return;
    for (int i = 0; i < n; i++)
        if (words[i])
            methods[n_run++] = methods[i];

    if (!gather(words, methods, n_run, sonde_layout.method.const_method, sizeof *words) ||
        !gather(sizes, words, n_run, sonde_layout.const_method.code_size, sizeof *sizes))
        return;
    for (int i = 0; i < n_run; i++)
        if (sizes[i] > walk->limit_bytes)
            sonde_method_at(methods[i], walk->epoch);
}

static void check_class(const Walk *walk, uintptr_t class)
{
    uintptr_t methods[BATCH];
    int32_t layout, n;

    /* Arrays have a negative layout, and no methods. */
    if (!sonde_peek(&layout, class + walk->layout_helper, sizeof layout) || layout <= 0)
        return;
    uintptr_t array = sonde_peek_word(class, walk->methods);
    if (!array || !sonde_peek(&n, array, sizeof n) || n > UINT16_MAX)
        return;

    for (int at = 0; at < n; at += BATCH) {
        int size = MIN(n - at, BATCH);
        if (sonde_peek(methods, array + walk->array_data + at * sizeof *methods,
                       size * sizeof *methods))
            check_methods(walk, methods, size);
    }
}

void sonde_huge_methods_find(int64_t limit_bytes)
{
    void *head = sonde_vm_static("ClassLoaderDataGraph::_head");
    const Walk walk = {
        sonde_vm_offset("ClassLoaderData::_next"),
        sonde_vm_offset("ClassLoaderData::_klasses"),
        sonde_vm_offset("Klass::_next_link"),
        sonde_vm_offset("Klass::_layout_helper"),
        sonde_vm_offset("InstanceKlass::_methods"),
        sonde_vm_offset("Array<Method*>::_data"),
        sonde_vm_offset("Method::_method_counters"),
        limit_bytes,
        sonde_methods_epoch(),
    };
    if (!head || (walk.next_loader | walk.classes | walk.next_class | walk.layout_helper |
                  walk.methods | walk.array_data | walk.counters) < 0)
        return;

    int steps = 0;
    for (uintptr_t loader = sonde_word_at((uintptr_t)head, 0); loader && steps++ < MAX_STEPS;
         loader = sonde_peek_word(loader, walk.next_loader))
        for (uintptr_t class = sonde_peek_word(loader, walk.classes); class && steps++ < MAX_STEPS;
             class = sonde_peek_word(class, walk.next_class))
            check_class(&walk, class);
}
