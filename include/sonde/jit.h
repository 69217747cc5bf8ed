/* jit.h: what the compiler did with each method, beside what the method cost.
 * Call these under the profile's read lock. Texts are the profile's. */
#pragma once

#include <sonde/stacks.h>

typedef enum {
    SONDE_JIT_FITS,
    SONDE_JIT_TOO_LARGE_TO_COMPILE,
    SONDE_JIT_TOO_LARGE_TO_INLINE,
} SondeJitVerdict;

/* Any figure may be SONDE_UNKNOWN. */
typedef struct {
    const char *name, *signature;
    uint32_t id; /* in the dictionary */
    int64_t bytecode_bytes;
    /* Of the best code that it has now; the tier is 0 if it has none. */
    int64_t tier, native_bytes, inlines, inlined_into;
    int64_t highest_tier, compilations, osr_compilations, invalidations, deoptimizations, copies;
    int64_t time_ns, own_ns;
    int64_t own_ns_by_kind[SONDE_FRAME_INLINED + 1];
    SondeJitVerdict verdict;
    bool is_unstable; /* it is compiled and thrown away again and again */
} SondeJitMethod;

typedef struct {
    GArray *methods;                                 /* of SondeJitMethod, the costliest first */
    int64_t whole_ns;                                /* 0 if nothing was timed */
    int64_t compile_limit_bytes, inline_limit_bytes; /* 0 for none */
} SondeJit;

SondeJit *sonde_jit_new(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                        GError **error);
void sonde_jit_free(SondeJit *jit); /* accepts nullptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeJit, sonde_jit_free)

/* What is wrong with a method and what to do, to be freed; nullptr if nothing is. */
char *sonde_jit_advice(const SondeJit *jit, const SondeJitMethod *method);

/* A segment of the code cache. */
typedef struct {
    char *name; /* as the JVM's memory pool has it */
    int64_t used_bytes, peak_bytes, allocated_bytes, limit_bytes;
} SondeCodeSegment;

/* Of SondeCodeSegment, within the range. */
GArray *sonde_code_segments(SondeProfile *profile, SondeRange range);

/* A sentence if the code cache has been full, to be freed; or nullptr. */
char *sonde_code_cache_warning(SondeProfile *profile, SondeRange range);
