/* selection.h: the objects that a query's options choose. */
#pragma once

#include "common.h"

#define SONDE_SELECTION_OPTIONS                                                                    \
    {"object", "ID", "This object; repeatable"},                                                   \
        {"class", "CLASS", "Instances of this class, with * or without its package; repeatable"},  \
        {"in-package", "PACKAGE", "Instances of this package's classes; repeatable"},              \
        {"loader", "ID", "This class loader, its classes and their instances; repeatable"},        \
        {"string", "TEXT", "Strings that contain this"}

bool sonde_selection_is_given(const SondeQuery *query);
gboolean sonde_selection_require(const SondeQuery *query, GError **error);

/* Returns a bit for each object, to be freed: those named by "object", and those in the view's
 * scope that meet all the other options. The heap must have its places. */
uint64_t *sonde_selection_find(const SondeHeapView *view, GError **error);

/* The first selected object from `object` on, or the number of objects. */
uint32_t sonde_selection_next(const SondeHeap *heap, const uint64_t *selection, uint32_t object);

#define SONDE_EACH_SELECTED(object, heap, selection)                                               \
    for (SondeObject object = sonde_selection_next(heap, selection, 0); /* NOLINT */               \
         (object) < (heap)->graph.n;                                                               \
         (object) = sonde_selection_next(heap, selection, (object) + 1))

/* Whether the "class" option, if there is one, matches. */
bool sonde_selection_has_class(const SondeQuery *query, const char *name);

/* "java.util" for an array of maps too; "(default)" and "(primitive arrays)". To be freed. */
char *sonde_package_of(const char *class_name);

/* The loader that an object counts for, or SONDE_NO_OBJECT for the boot loader. */
SondeObject sonde_loader_of(const SondeHeap *heap, SondeObject object);
