#include "mark.h"

#include <stdlib.h>

#include <sonde/index.h>

#include "child.h"
#include "classes.h"

#define STACK_SIZE 65536
#define AHEAD 16 /* objects on their way into the cache */

/* What does not fit on the stack waits in a second bitmap, so memory is bounded for any graph. */
static SondeBitmap marked, waiting;
static uintptr_t *stack;
static size_t depth;
static bool has_waiting;
static uint64_t n_found;

static SONDE_ARRAY(uintptr_t) virtual_threads;
static SondeIndex dormant;
static uintptr_t lowest_dormant = UINTPTR_MAX, highest_dormant;

void sonde_mark_init(void)
{
    marked = sonde_bitmap_new();
    waiting = sonde_bitmap_new();
    stack = malloc(STACK_SIZE * sizeof *stack);
    sonde_child_need(stack);
}

static inline void mark(uintptr_t object)
{
    if (!object)
        return;
    if (!sonde_oop_is_in_heap(object))
        sonde_child_fail("the self-check found a reference that leaves the heap");
    if (sonde_bitmap_has(&marked, object))
        return;

    sonde_bitmap_add(&marked, object);
    if (depth < STACK_SIZE) {
        stack[depth++] = object;
    } else {
        sonde_bitmap_add(&waiting, object);
        has_waiting = true;
    }
}

static void set_aside(uintptr_t object)
{
    sonde_bitmap_remove(&marked, object);
    sonde_child_need(sonde_index_put(&dormant, object, 1));
    if (object < lowest_dormant)
        lowest_dormant = object;
    if (object > highest_dormant)
        highest_dormant = object;
}

/* False if the class is not loaded, or has another mirror by now. */
static bool scan_mirror(uintptr_t mirror)
{
    const SondeClass *class = sonde_class_mirrored(mirror);
    if (!class)
        return true;
    if (class->mirror != mirror)
        return false;

    for (size_t i = 0; i < class->fields.n; i++) {
        const SondeJavaField *field = &class->fields.items[i];
        if (field->is_static && field->type == SONDE_JAVA_OBJECT)
            mark(sonde_oop_at(mirror, field->offset));
    }
    mark(class->super ? class->super->mirror : 0);
    mark(sonde_class_resolved(class));
    return true;
}

static void scan_elements(uintptr_t array, const SondeClass *class)
{
    for (size_t i = sonde_oop_length(array); i-- > 0;) {
        mark(sonde_oop_at(array, class->bytes + (i << class->element_shift)));
        if (i % 65536 == 65535)
            sonde_child_beat();
    }
}

static inline void scan(uintptr_t object)
{
    SondeClass *class = sonde_class_of(object);
    uint32_t ignored = 0;

    if (class->kind == SONDE_CLASS_DORMANT ||
        (class->kind == SONDE_CLASS_MIRROR && !scan_mirror(object))) {
        set_aside(object);
        return;
    }
    if (class->kind == SONDE_CLASS_OBJECT_ARRAY)
        scan_elements(object, class);
    else if (class->kind == SONDE_CLASS_REFERENCE)
        ignored = sonde_reference_ignored_offset(object);
    else if (class->kind == SONDE_CLASS_VIRTUAL_THREAD)
        sonde_child_need(SONDE_PUSH(virtual_threads, object));

    for (size_t i = class->references.n; i-- > 0;)
        if (class->references.items[i] != ignored)
            mark(sonde_oop_at(object, class->references.items[i]));
    if (!class->is_marked) {
        class->is_marked = true;
        mark(class->mirror);
    }
    n_found++;
}

static void drain_stack(void)
{
    uintptr_t ahead[AHEAD];
    size_t first = 0, end = 0;

    while (depth || first < end) {
        for (; depth && end - first < AHEAD; end++) {
            ahead[end % AHEAD] = stack[--depth];
            __builtin_prefetch((const void *)ahead[end % AHEAD]);
        }
        scan(ahead[first++ % AHEAD]);
        if (first % 4096 == 1)
            sonde_child_beat();
    }
}

static void resume(uintptr_t object)
{
    stack[depth++] = object;
    if (depth >= STACK_SIZE / 64)
        drain_stack();
}

void sonde_mark_from(uintptr_t root)
{
    mark(root);
    drain_stack();
    while (has_waiting) {
        has_waiting = false;
        sonde_bitmap_drain(&waiting, resume);
        drain_stack();
    }
    atomic_store_explicit(&sonde_child_status->objects_found, n_found, memory_order_relaxed);
}

uintptr_t sonde_mark_next_virtual_thread(void)
{
    return virtual_threads.n ? virtual_threads.items[--virtual_threads.n] : 0;
}

SondeBitmap *sonde_mark_bitmap(void)
{
    return &marked;
}

bool sonde_mark_is_dormant(uintptr_t object)
{
    return object >= lowest_dormant && object <= highest_dormant &&
           sonde_index_get(&dormant, object);
}
