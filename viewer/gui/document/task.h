/* task.h: long work for a document, shown as a bar with its progress and a Cancel button. */
#pragma once

#include "document/document.h"

typedef struct {
    const char *title; /* "Saving the snapshot" */
    /* Runs on a worker thread. */
    gboolean (*run)(void *data, const SondeProgress *progress, GCancellable *cancel,
                    GError **error);
    /* Runs on the main thread after a success; may be nullptr. A failure is shown in an info bar.
     */
    void (*done)(SondeDocument *document, void *data);
    GDestroyNotify free; /* of the data; may be nullptr */
    /* Takes a failure or a cancellation in place of the info bar; may be nullptr. */
    void (*failed)(SondeDocument *document, const GError *error);
} SondeTask;

/* Copies `description`, and takes `data`. Emits the document's "task" with the bar to show. */
void sonde_task_start(SondeDocument *document, const SondeTask *description, void *data);
