/* The JVM reports all roots, and then the references of each object that it was told to visit,
 * starting with the one to its class. It is told to visit one thread, and that thread's class
 * reference says that the roots are over.
 *
 * It reports the stack of a parked virtual thread only on a visit. So each that marking finds is
 * planted in the `name` of the thread being visited, and the JVM is told to follow that field. */
#include "roots.h"

#include <sonde/index.h>

#include "child.h"
#include "classes.h"
#include "frames.h"
#include "mark.h"

typedef struct {
    uintptr_t object;
    uint32_t thread, frame;
    uint8_t kind;
} Root;

static SONDE_ARRAY(Root) roots;
static size_t n_marked_roots;
static SondeIndex thread_numbers;
static uintptr_t last_holder; /* the thread whose stack comes next */
static uintptr_t visited, planted, displaced_name;

/* HotSpot keeps the object, its size and its tag side by side while it calls back. */
static uintptr_t object_of(const SondeReport *report)
{
    uintptr_t object = report->tag[-2];

    if (report->tag[-1] != report->size || !sonde_oop_is_in_heap(object))
        sonde_child_fail("the self-check could not find the roots' addresses");
    const SondeClass *class = sonde_class_of(object);
    if (class->kind != SONDE_CLASS_DORMANT &&
        sonde_object_bytes(object, class) != (uint64_t)report->size)
        sonde_child_fail("the self-check disagrees with the JVM about the size of a %.*s",
                         sonde_class_text(class).size, sonde_class_text(class).bytes);
    return object;
}

static void add(Root root)
{
    sonde_child_need(SONDE_PUSH(roots, root));
}

static uint32_t number_thread(uintptr_t thread)
{
    uint32_t number = sonde_index_get(&thread_numbers, thread);

    if (!number) {
        number = thread_numbers.n + 1;
        sonde_child_need(sonde_index_put(&thread_numbers, thread, number));
        add((Root){thread, number, number, SONDE_ROOT_THREAD});
    }
    return number;
}

static void add_local(uint8_t kind, uintptr_t object, SondeSeenFrame frame)
{
    frame.thread = number_thread(last_holder);
    add((Root){object, frame.thread, frame.depth, kind});
    sonde_frames_note(&frame);
}

static uint8_t kind_of(jvmtiHeapReferenceKind kind)
{
    return kind == JVMTI_HEAP_REFERENCE_JNI_GLOBAL     ? SONDE_ROOT_JNI_GLOBAL
           : kind == JVMTI_HEAP_REFERENCE_SYSTEM_CLASS ? SONDE_ROOT_SYSTEM_CLASS
           : kind == JVMTI_HEAP_REFERENCE_MONITOR      ? SONDE_ROOT_MONITOR
                                                       : SONDE_ROOT_UNKNOWN;
}

static jint mark_and_plant(void)
{
    if (planted) {
        sonde_oop_put(visited, sonde_thread_offset(visited, "name"), displaced_name);
        visited = planted;
    } else {
        sonde_mark_init();
    }
    for (; n_marked_roots < roots.n; n_marked_roots++)
        sonde_mark_from(roots.items[n_marked_roots].object);

    do
        planted = sonde_mark_next_virtual_thread();
    while (sonde_index_get(&thread_numbers, planted));
    if (!planted)
        return JVMTI_VISIT_ABORT;

    displaced_name = sonde_oop_at(visited, sonde_thread_offset(visited, "name"));
    sonde_oop_put(visited, sonde_thread_offset(visited, "name"), planted);
    last_holder = planted;
    return 0;
}

jint sonde_roots_hear(const SondeReport *report)
{
    uintptr_t object = object_of(report);
    const jvmtiHeapReferenceInfo *info = report->info;

    sonde_child_beat();
    switch (report->kind) {
    case JVMTI_HEAP_REFERENCE_CLASS:
        return mark_and_plant();
    case JVMTI_HEAP_REFERENCE_FIELD:
        return object == planted ? JVMTI_VISIT_OBJECTS : 0;
    case JVMTI_HEAP_REFERENCE_STACK_LOCAL:
        add_local(SONDE_ROOT_JAVA_LOCAL, object,
                  (SondeSeenFrame){.depth = info->stack_local.depth,
                                   .method = info->stack_local.method,
                                   .location = (int32_t)info->stack_local.location});
        return 0;
    case JVMTI_HEAP_REFERENCE_JNI_LOCAL:
        add_local(SONDE_ROOT_JNI_LOCAL, object,
                  (SondeSeenFrame){.depth = info->jni_local.depth,
                                   .method = info->jni_local.method,
                                   .location = -1});
        return 0;
    case JVMTI_HEAP_REFERENCE_THREAD:
        number_thread(last_holder = object);
        if (visited)
            return 0;
        visited = object;
        return JVMTI_VISIT_OBJECTS;
    default:
        /* A mounted virtual thread comes as some other root, and then its stack. */
        add((Root){.object = last_holder = object, .kind = kind_of(report->kind)});
        return 0;
    }
}

void sonde_roots_write(SondeGraphWriter *writer)
{
    for (const Root *root = roots.items; root < roots.items + roots.n; root++) {
        if (root->kind == SONDE_ROOT_THREAD)
            sonde_frames_write(writer, root->thread, root->object);
        if (!sonde_mark_is_dormant(root->object))
            sonde_graph_root(writer, root->kind, root->object, root->thread, root->frame);
    }
}
