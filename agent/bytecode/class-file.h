/* class-file.h: a class file whose methods can be given new code (see code.h).
 *
 * Constants are only ever appended, and what is not rewritten is copied byte for byte. Any input
 * is safe to open. One thread uses a class file at a time. */
#pragma once

#include <sonde/index.h>

#include "bytecode/bytes.h"

/* Why a class or a method is left as it is. */
typedef enum {
    SONDE_REWRITE_OK,
    SONDE_REWRITE_MALFORMED,
    SONDE_REWRITE_UNKNOWN_VERSION,
    SONDE_REWRITE_CODE_TOO_LARGE,
    SONDE_REWRITE_JIT_LIMIT,
    SONDE_REWRITE_JUMP_TOO_FAR,
    SONDE_REWRITE_POOL_FULL,
    SONDE_REWRITE_SUBROUTINE,
    SONDE_REWRITE_ODD_CONSTRUCTOR,
    SONDE_REWRITE_ODD_LOCKING,
    SONDE_REWRITE_NO_MEMORY,
    SONDE_N_REWRITE_RESULTS
} SondeRewriteResult;

/* A phrase for the user, such as "the class file is malformed". */
const char *sonde_rewrite_result_text(SondeRewriteResult result);

#define SONDE_ACCESS_STATIC 0x08
#define SONDE_ACCESS_SYNCHRONIZED 0x20
#define SONDE_ACCESS_BRIDGE 0x40

typedef struct {
    uint16_t access;
    const char *name, *descriptor;
    bool intrinsic;   /* the JIT may put code of its own in place of the bytecode */
    SondeCursor code; /* the Code attribute's body; `at` is nullptr if there is none */
    SondeBytes new_code;
} SondeClassMethod;

typedef struct SondeConstant SondeConstant;

/* Texts are the JVM's modified UTF-8, and last as long as the class file. */
typedef struct {
    unsigned version; /* 52 for Java 8 */
    const char *name; /* "java/util/HashMap" */
    uint16_t this_class;
    const char *source_file; /* or nullptr */
    SondeClassMethod *methods;
    unsigned n_methods;

    /* Private. */
    const uint8_t *start, *pool_end, *end;
    SondeConstant *constants;
    unsigned n_constants, n_added;
    char *texts;
    SondeBytes added;
    SondeIndex added_index;
    SONDE_ARRAY(uint32_t) added_offsets;
    SondeRewriteResult pool_result;
} SondeClassFile;

/* The data must outlast the class file. Close it whatever this returns. */
SondeRewriteResult sonde_class_file_open(SondeClassFile *file, const uint8_t *data, size_t size);
void sonde_class_file_close(SondeClassFile *file);

/* Appends the whole class to `out`. */
SondeRewriteResult sonde_class_file_write(const SondeClassFile *file, SondeBytes *out);

/* The same, with each `from` in the class's texts replaced by `to`. Pairs end with nullptr. */
SondeRewriteResult sonde_class_file_write_renamed(const SondeClassFile *file,
                                                  const char *const *pairs, SondeBytes *out);

/* These read the original constants, and return nullptr for one of another kind. */
const char *sonde_constant_text(const SondeClassFile *file, unsigned index);
const char *sonde_constant_class(const SondeClassFile *file, unsigned index);

typedef struct {
    const char *class_name; /* nullptr for invokedynamic */
    const char *name, *descriptor;
} SondeMember;

bool sonde_constant_member(const SondeClassFile *file, unsigned index, SondeMember *member);

/* These add a constant, once. When the pool is full they return 0, and sonde_code_commit() fails
 * from then on. */
uint16_t sonde_constant_add_text(SondeClassFile *file, const char *text, size_t length);
uint16_t sonde_constant_add_class(SondeClassFile *file, const char *name, size_t length);
uint16_t sonde_constant_add_integer(SondeClassFile *file, int32_t value);
uint16_t sonde_constant_add_method(SondeClassFile *file, const SondeMember *method);

/* For class-file.c. */
SondeRewriteResult sonde_constants_read(SondeClassFile *file, SondeCursor *cursor);
void sonde_constants_write_renamed(const SondeClassFile *file, const char *const *pairs,
                                   SondeBytes *out);
