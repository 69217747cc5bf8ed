/* graph.h: writes an object graph as SONDE_BLOCK_HEAP blocks. See docs/memory-format.md.
 *
 * Only `new` and `free` allocate, lock or call the system, so a forked child may use a writer that
 * its parent made. Failures stick: calls after one do nothing, and sonde_graph_status() tells.
 *
 * Write the layout first, and a class and all its superclasses before its first instance. The rest
 * may come in any order, and a reference may point forward. An id is an object's address, a
 * multiple of 8; 0 is null. Objects in the order of their addresses compress and open best. */
#pragma once

#include <sonde/hprof.h>

typedef struct SondeGraphWriter SondeGraphWriter;

/* Takes a whole block, header included, that lasts until it returns 0 or a negative errno. */
typedef int (*SondeGraphSink)(void *data, const uint8_t *block, size_t size);

/* Takes about 8 MB. Returns nullptr without memory. */
SondeGraphWriter *sonde_graph_writer_new(SondeGraphSink sink, void *data);
void sonde_graph_writer_free(SondeGraphWriter *writer); /* accepts nullptr */

/* Returns 0, or the first failure. */
int sonde_graph_status(const SondeGraphWriter *writer);
/* Marks the graph as whole; one without this mark opens as partial. Returns the status. */
int sonde_graph_finish(SondeGraphWriter *writer);

/* Where the layout says `redacted`, the writer turns values into zeros, and the elements of
 * primitive arrays into a hash whose key it draws itself and tells nobody. */
void sonde_graph_layout(SondeGraphWriter *writer, const SondeLayout *layout);

/* Names are the JVM's own, "java/lang/String" or "[I". They need not end in a zero, so they can
 * point into the JVM's symbols. */
typedef struct {
    const char *bytes;
    uint16_t size;
} SondeGraphText;

static inline SondeGraphText sonde_graph_text(const char *text)
{
    const size_t size = strlen(text);

    return (SondeGraphText){text, size < UINT16_MAX ? size : UINT16_MAX};
}

typedef struct {
    SondeGraphText name;
    uint64_t id; /* of its java.lang.Class object, which is not written again as an instance */
    uint64_t super, loader, signers, protection_domain;
    /* True sizes of an instance and of the class object. With 0, the viewer works them out. */
    uint32_t instance_bytes, class_bytes;
    uint16_t n_statics, n_fields;
} SondeGraphClass;

/* Returns the class's number. Follow it with n_statics statics, then the n_fields instance fields
 * that it declares itself. What else the class object holds is a static named like "<module>". */
uint32_t sonde_graph_class(SondeGraphWriter *writer, const SondeGraphClass *class);
void sonde_graph_static(SondeGraphWriter *writer, SondeGraphText name, SondeJavaType type,
                        uint64_t bits_or_id);
void sonde_graph_field(SondeGraphWriter *writer, SondeGraphText name, SondeJavaType type);

/* Follow either with a reference or a value for each field: the class's own, in the order in which
 * they were declared above, then its superclass's, and so on. The second is for an instance with a
 * size of its own, such as a stack chunk; `n_more` unnamed references follow its fields. */
void sonde_graph_instance(SondeGraphWriter *writer, uint64_t id, uint32_t class);
void sonde_graph_sized_instance(SondeGraphWriter *writer, uint64_t id, uint32_t class,
                                uint64_t bytes, uint32_t n_more);

/* Follow it with `length` references. */
void sonde_graph_array(SondeGraphWriter *writer, uint64_t id, uint32_t class, uint32_t length);
/* Follow it with `bytes` of elements, in as many calls as you like. */
void sonde_graph_primitive_array(SondeGraphWriter *writer, uint64_t id, uint32_t class,
                                 uint32_t length, uint64_t bytes);

void sonde_graph_reference(SondeGraphWriter *writer, uint64_t id);
void sonde_graph_value(SondeGraphWriter *writer, uint64_t bits, unsigned width);
void sonde_graph_elements(SondeGraphWriter *writer, const void *little_endian, size_t size);

/* `kind` is a SONDE_ROOT_*. A local has its thread's number and its frame's depth, 0 at the top.
 * SONDE_ROOT_THREAD gives a thread object its number, and has the number of a trace for `frame`. */
void sonde_graph_root(SondeGraphWriter *writer, uint8_t kind, uint64_t id, uint32_t thread,
                      uint32_t frame);

typedef struct {
    SondeGraphText class_name, method, signature, file;
    uint32_t line; /* 0 if unknown */
} SondeGraphFrame;

/* `number` is the caller's choice, above 0. Follow it with its frames, from the top. */
void sonde_graph_trace(SondeGraphWriter *writer, uint32_t number, uint32_t n_frames);
void sonde_graph_frame(SondeGraphWriter *writer, const SondeGraphFrame *frame);

/* Where and when an object was allocated. */
void sonde_graph_allocation(SondeGraphWriter *writer, uint64_t id, uint32_t trace,
                            uint32_t collections_survived, uint64_t age_ns);
