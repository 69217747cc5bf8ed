/* dictionary.h: interned strings, methods, frames, stacks and threads.
 *
 * Ids count from 1, and id 0 is an empty entry of each kind. Adding never fails: past the limits,
 * or without memory, it returns a stand-in named "[too many names]" or "[too many stacks]" and
 * counts an overflow. Not thread-safe. Adding may move the arrays, but never a text. */
#pragma once

#include <sonde/model.h>

typedef struct {
    const char *full_name; /* "java.util.HashMap.get"; a native function's is its name */
    uint32_t class_name;   /* "java.util.HashMap"; 0 for a native function */
    uint32_t name;
    uint32_t signature; /* the JVM's descriptor, "(I)V"; may be 0 */
    uint32_t file;      /* the source file's or the library's name; may be 0 */
} SondeMethod;

typedef struct {
    uint32_t method;
    uint32_t line : 24; /* 0 if unknown */
    uint32_t kind : 8;  /* SondeFrameKind */
} SondeFrame;

/* A frame on top of its caller's stack, whose id is always the lower one. */
typedef struct {
    uint32_t caller, frame;
} SondeStack;

typedef struct {
    uint64_t key; /* one thread for the whole run; tids are reused */
    const char *name;
    uint32_t tid;
    SondeThreadKind kind;
} SondeThread;

#define SONDE_TOO_MANY_STACKS "[too many stacks]"
extern const SondeThread sonde_too_many_threads;

/* Read the arrays directly; change them only through the functions. */
typedef struct {
    SONDE_ARRAY(const char *) strings;
    SONDE_ARRAY(SondeMethod) methods;
    SONDE_ARRAY(SondeFrame) frames;
    SONDE_ARRAY(SondeStack) stacks;
    SONDE_ARRAY(SondeThread) threads;
    uint64_t overflows;
    struct SondeInterner *interner;
} SondeDictionary;

typedef struct {
    size_t name_bytes; /* for strings, methods and frames together */
    size_t stacks, threads;
} SondeDictionaryLimits;

/* `limits` may be nullptr for none. Returns nullptr without memory. */
SondeDictionary *sonde_dictionary_new(const SondeDictionaryLimits *limits);
void sonde_dictionary_free(SondeDictionary *dictionary);

/* Texts may be the JVM's modified UTF-8, or any bytes; they are stored as valid UTF-8.
 * nullptr and "" are id 0. */
uint32_t sonde_dictionary_string(SondeDictionary *dictionary, const char *text);
uint32_t sonde_dictionary_method(SondeDictionary *dictionary, const char *class_name,
                                 const char *name, const char *signature, const char *file);
/* The same by string ids: the class, name, signature and file. */
uint32_t sonde_dictionary_method_of(SondeDictionary *dictionary, const uint32_t parts[4]);
uint32_t sonde_dictionary_frame(SondeDictionary *dictionary, uint32_t method, uint32_t line,
                                SondeFrameKind kind);
/* A frame of kind SONDE_FRAME_NOTE. */
uint32_t sonde_dictionary_note(SondeDictionary *dictionary, const char *text);

uint32_t sonde_dictionary_push(SondeDictionary *dictionary, uint32_t caller, uint32_t frame);
/* `frames` runs from the top of the stack to its root. */
uint32_t sonde_dictionary_stack(SondeDictionary *dictionary, const uint32_t *frames, size_t n);

/* For a caller with many to add: each starts to fetch what adding that entry will need. */
void sonde_dictionary_expect_method(const SondeDictionary *dictionary, const uint32_t parts[4]);
void sonde_dictionary_expect_frame(const SondeDictionary *dictionary, uint32_t method,
                                   uint32_t line, SondeFrameKind kind);
void sonde_dictionary_expect_push(const SondeDictionary *dictionary, uint32_t caller,
                                  uint32_t frame);

/* Finds the thread by its key, and takes over the name if that has changed. */
uint32_t sonde_dictionary_thread(SondeDictionary *dictionary, const SondeThread *thread);

/* Forgets all stacks and threads. Other ids stay valid. */
void sonde_dictionary_forget_stacks(SondeDictionary *dictionary);

/* nullptr for the id 0. */
static inline const char *sonde_string_or_null(const SondeDictionary *dictionary, int64_t string)
{
    return string ? dictionary->strings.items[string] : nullptr;
}
