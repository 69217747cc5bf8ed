/* filter.h: which methods a mode instruments.
 *
 * A pattern names classes (with their nested classes) or methods (with their lambdas), and `*`
 * stands for anything. Without `include`, the application is taken, and the JDK and well-known
 * libraries are left out. Any thread may ask a filter. */
#pragma once

#include <sonde/options.h>

typedef struct SondeTraceFilter SondeTraceFilter;

int sonde_trace_filter_new(const SondeOptions *options, SondeTraceFilter **out, SondeError *error);
void sonde_trace_filter_free(SondeTraceFilter *filter); /* accepts nullptr */

/* Names are written as in Java: "java.util.Map$Entry". */
typedef struct {
    const char *name;
    bool is_boot; /* the boot loader has it */
} SondeFilteredClass;

/* Whether it belongs to the JDK or to a well-known library, going by its name. */
bool sonde_is_library_class(const char *name);

/* False if it takes no method of the class, whatever they are called. Accepts nullptr. */
bool sonde_trace_filter_may_take(SondeTraceFilter *filter, const SondeFilteredClass *class);
/* Only for a class that it may take. */
bool sonde_trace_filter_takes(SondeTraceFilter *filter, const SondeFilteredClass *class,
                              const char *method);

/* Writes the patterns that nothing has matched so far, in quotes. Returns how many there are. */
int sonde_trace_filter_list_unmatched(const SondeTraceFilter *filter, char *out, size_t size);

/* Writes the patterns of one kind, with ", " between them. */
void sonde_trace_filter_list(const SondeTraceFilter *filter, bool includes, char *out, size_t size);

#define SONDE_MAX_FILTER_TEXT 16384
