#include "freeze.h"

#include <errno.h>
#include <unistd.h>

#include "agent.h"
#include "mark.h"
#include "objects.h"
#include "roots.h"
#include "shape.h"
#include "vm/stack.h"

static void write_origins(const SondeFreeze *freeze)
{
    for (size_t i = 0; i < freeze->origins->objects.n; i++) {
        const SondeOrigin *origin = &freeze->origins->objects.items[i];
        /* A handle is the address of a slot, with its kind in the two lowest bits. */
        uintptr_t object =
            origin->object ? sonde_word_at((uintptr_t)origin->object & ~3, 0) : origin->address;
        if (sonde_oop_is_in_heap(object) && sonde_bitmap_has(sonde_mark_bitmap(), object))
            sonde_origins_write(freeze->origins, i, object, freeze->writer);
    }
}

[[noreturn]] static void write_graph(const SondeFreeze *freeze)
{
    /* Before JDK 23, elements start at a whole word. */
    uint32_t array_base = sonde_shape.header_bytes + 4;
    if (sonde_shape.java_version < 23)
        array_base = (array_base + 7) & ~7;

    sonde_graph_layout(freeze->writer,
                       &(SondeLayout){sonde_shape.header_bytes, sonde_shape.oop_bytes,
                                      sonde_shape.alignment, array_base, freeze->redacts});
    sonde_roots_write(freeze->writer);
    write_origins(freeze);
    sonde_objects_write(freeze->writer);
    if (sonde_graph_finish(freeze->writer))
        sonde_child_fail("the copy could not compress the graph");
    _exit(0);
}

/* On the VM thread. The parent hears of one root and gives up; its copy hears the rest. */
static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                                 jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                                 jlong *referrer_tag, jint length, void *data)
{
    SondeFreeze *freeze = data;

    if (!sonde_child_status && !freeze->child)
        freeze->child = sonde_child_fork(freeze->output, freeze->status);
    if (freeze->child)
        return JVMTI_VISIT_ABORT;

    jint answer = sonde_roots_hear(&(SondeReport){kind, info, size, tag});
    if (answer == JVMTI_VISIT_ABORT)
        write_graph(freeze);
    return answer;
}

static jvmtiEnv *walker(void)
{
    static jvmtiEnv *jvmti;

    if (!jvmti && (jvmti = sonde_agent_new_jvmti()))
        (*jvmti)->AddCapabilities(jvmti, &(jvmtiCapabilities){.can_tag_objects = 1});
    return jvmti;
}

void sonde_freeze(JNIEnv *jni, void *data)
{
    SondeFreeze *freeze = data;
    SondeError *error = &freeze->status->error;
    jvmtiEnv *jvmti = walker();

    if (!jvmti || !sonde_stacks_init(jni)) {
        freeze->child = sonde_fail(error, -ENOTSUP, "the self-check missed %s",
                                   jvmti ? sonde_stacks_obstacle() : "JVMTI");
        return;
    }
    int64_t begin_ns = sonde_now_ns();
    jvmtiError failure = (*jvmti)->FollowReferences(
        jvmti, 0, nullptr, nullptr, &(jvmtiHeapCallbacks){.heap_reference_callback = on_reference},
        freeze);
    freeze->pause_ns = sonde_now_ns() - begin_ns;

    if (freeze->child < 0)
        sonde_fail(error, 0, "the system refused to fork (%s)", strerror(-freeze->child));
    else if (!freeze->child)
        freeze->child =
            sonde_fail(error, -ENOTSUP, "the JVM refused a heap walk (JVMTI error %d)", failure);
}
