/* places.h: where source files may be. */
#pragma once

#include <sonde/source.h>

/* Returns false to end the walk. */
typedef bool (*SondeFileVisitor)(const char *path, const char *name, void *data);

/* Visits the files in and below a folder, the shallow ones first, and leaves hidden folders out. */
void sonde_places_walk(const char *folder, SondeFileVisitor visit, void *data,
                       GCancellable *cancel);

/* Paths of the src.zip of each JDK here that has the recorded version. */
GPtrArray *sonde_places_of_jdk(const SondeSourceRequest *request);

/* Paths of the source jars that Maven and Gradle hold for a package, the likeliest first. */
GPtrArray *sonde_places_of_libraries(const SondeSourceRequest *request, const char *package,
                                     GCancellable *cancel);
