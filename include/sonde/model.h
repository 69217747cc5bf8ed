/* model.h: what a recording is made of, in the agent and in the viewer alike.
 *
 * There are four kinds of data. A sample charges a weight to a thread's stack. An event is a row
 * of a table that its collector defines. A gauge is a named figure, read each second. A property
 * is a named text, and shows in the summary. Ids are those of a dictionary; 0 means none. */
#pragma once

#include <sonde/base.h>

/* Snapshots store the values of the enums here, except SondeMeasure: add to their ends. */
typedef enum {
    SONDE_FRAME_JAVA, /* a Java method, run in a way that is not known */
    SONDE_FRAME_INTERPRETED,
    SONDE_FRAME_C1,
    SONDE_FRAME_C2,
    SONDE_FRAME_INLINED,
    SONDE_FRAME_NATIVE,
    SONDE_FRAME_JVM, /* libjvm and its generated stubs */
    SONDE_FRAME_KERNEL,
    SONDE_FRAME_NOTE, /* not code: "[truncated]", "[lost]" */
    SONDE_N_FRAME_KINDS
} SondeFrameKind;

typedef enum {
    SONDE_THREAD_JAVA,
    SONDE_THREAD_VIRTUAL,
    SONDE_THREAD_NATIVE, /* the JVM's own, or a library's */
    SONDE_N_THREAD_KINDS
} SondeThreadKind;

typedef enum {
#define MEASURE(id, ...) SONDE_MEASURE_##id,
#include <sonde/measures.def>
#undef MEASURE
    SONDE_N_MEASURES
} SondeMeasure;

typedef enum {
    SONDE_UNIT_NONE, /* the weight is the count */
    SONDE_UNIT_NS,
    SONDE_UNIT_BYTES
} SondeUnit;

typedef struct {
    const char *name, *title;
    SondeUnit unit;
    const char *count_name; /* "calls" are those of a stack's top frame alone */
    const char *mode;
} SondeMeasureInfo;

extern const SondeMeasureInfo sonde_measures[SONDE_N_MEASURES];

/* Returns -1 for a name that is not a measure. */
int sonde_measure_find(const char *name);

/* The time of a sample that sums up detail which the agent's history has evicted. */
#define SONDE_TIME_FOLDED INT64_MIN

/* How many of those are kept apart, and how many stack nodes and threads they may need. */
#define SONDE_MAX_TOTALS 300000
#define SONDE_MAX_TOTAL_STACKS 500000
#define SONDE_MAX_TOTAL_THREADS 10000

typedef struct {
    int64_t time_ns;
    int64_t weight, count;
    uint32_t thread, stack;
    uint32_t label; /* a string: the class allocated, locked or thrown, or the thread's state */
} SondeSample;

typedef enum {
    SONDE_FIELD_NUMBER, /* may be SONDE_UNKNOWN */
    SONDE_FIELD_TIME,
    SONDE_FIELD_STRING,
    SONDE_FIELD_METHOD,
    SONDE_FIELD_FRAME,
    SONDE_FIELD_STACK,
    SONDE_FIELD_THREAD,
    SONDE_N_FIELD_TYPES
} SondeFieldType;

typedef struct {
    const char *name;
    SondeFieldType type;
} SondeField;

typedef enum {
    SONDE_KEEP_DETAIL, /* evicted with the samples of its time; dropped while paused */
    SONDE_KEEP_HOUR,   /* kept like gauges, through pause and reset; for rare events */
    SONDE_KEEP_LATEST, /* a state: the rows of one flush replace all earlier ones */
    SONDE_N_RETENTIONS
} SondeRetention;

#define SONDE_MAX_FIELDS 64

/* Readers find fields by name, so a later release may add some. */
typedef struct {
    const char *name;
    SondeRetention retention;
    const SondeField *fields;
    size_t n_fields;
} SondeEventType;
