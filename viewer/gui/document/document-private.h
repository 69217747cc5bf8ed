/* document-private.h: what the document's own files share. */
#pragma once

#include "document/document.h"

struct _SondeDocument {
    GObject parent_instance;

    SondeDocumentState state;
    char *title, *path, *failure;
    char *file_version; /* changes when the file does */
    SondeProfile *profile;
    GCancellable *closed;

    GPtrArray *runs; /* of a comparison */
    unsigned n_before;

    SondeTarget *target;
    bool is_named; /* by the application, and no longer by its target */

    SondeProfile *successor;    /* atomic: the watcher has compacted the profile into this one */
    SondeProfile *next_profile; /* the same, once the main thread has taken it */
    uint64_t instance;          /* of the agent; set before the state leaves OPENING */
    gint data_is_queued;        /* atomic: the watcher has told the main thread about new data */

    SondeQuery *query;
    GQueue history; /* earlier queries, the latest first */
    char *search, *method, *signature;
    unsigned line;
    SondeRange zoom;
    bool axis_is_sampled;

    int64_t hover_ns;
};

void sonde_document_emit(SondeDocument *self, unsigned changes);
void sonde_document_set_state(SondeDocument *self, SondeDocumentState state, const char *failure);
void sonde_document_free_target(SondeTarget *target);
/* The two ends of loading. */
void sonde_document_take_profile(SondeDocument *self, SondeProfile *profile);
void sonde_document_fail(SondeDocument *self, const GError *error);
