/* source.h: finds the source file of a class on this machine. Any thread. */
#pragma once

#include <stdint.h>

#include <gio/gio.h>

typedef struct {
    const char *class_name; /* "com.shop.Cart$Item" */
    const char *file;       /* "Cart.java", or "" if the recording does not say */
    const char *method;
    /* Lines of that method that are known to have code. They tell versions of a file apart. */
    const uint32_t *lines;
    size_t n_lines;

    const char *const *places; /* the user's folders and jars; ends with nullptr */
    /* Of the JVM that was recorded; each may be nullptr. */
    const char *java_home, *java_version, *class_path;
} SondeSourceRequest;

typedef struct {
    char *origin; /* a path, or "JAR!/ENTRY" */
    char **lines; /* valid UTF-8 */
    unsigned n_lines;
    bool fits; /* false if it is plainly another version than the one that ran */
} SondeSource;

/* Looks in the places, the JDK's src.zip and the local Maven and Gradle caches, for the first file
 * that fits or else the first of that name. With none, the error is G_IO_ERROR_NOT_FOUND. */
SondeSource *sonde_source_find(const SondeSourceRequest *request, GCancellable *cancel,
                               GError **error);
void sonde_source_free(SondeSource *source); /* accepts nullptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeSource, sonde_source_free)
