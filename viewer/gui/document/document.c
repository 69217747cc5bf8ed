/* document.c: the document's state and its observers. */
#include <sonde/heap.h>

#include "document/document-private.h"

G_DEFINE_TYPE(SondeDocument, sonde_document, G_TYPE_OBJECT)

static guint changed_signal;

static void sonde_document_finalize(GObject *object)
{
    SondeDocument *self = SONDE_DOCUMENT(object);

    g_free(self->title);
    g_free(self->path);
    g_clear_pointer(&self->runs, g_ptr_array_unref);
    g_free(self->file_version);
    g_free(self->failure);
    g_free(self->search);
    g_free(self->method);
    g_free(self->signature);
    g_clear_pointer(&self->target, sonde_document_free_target);
    g_queue_clear_full(&self->history, (GDestroyNotify)sonde_query_free);
    sonde_query_free(self->query);
    sonde_profile_unref(self->profile);
    sonde_profile_unref(self->successor);
    sonde_profile_unref(self->next_profile);
    g_object_unref(self->closed);
    G_OBJECT_CLASS(sonde_document_parent_class)->finalize(object);
}

static guint add_signal(const char *name, unsigned n_parameters, GType first, GType second)
{
    return g_signal_new(name, SONDE_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, nullptr, nullptr, nullptr,
                        G_TYPE_NONE, n_parameters, first, second);
}

static void sonde_document_class_init(SondeDocumentClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = sonde_document_finalize;
    changed_signal = add_signal("changed", 1, G_TYPE_UINT, 0);
    add_signal("show", 1, G_TYPE_STRING, 0);
    add_signal("show-within", 1, G_TYPE_STRING, 0);
    add_signal("notice", 2, G_TYPE_INT, G_TYPE_STRING);
    add_signal("task", 1, GTK_TYPE_WIDGET, 0);
    add_signal("next-match", 0, 0, 0);
}

static void sonde_document_init(SondeDocument *self)
{
    self->profile = sonde_profile_new();
    self->closed = g_cancellable_new();
    self->query = sonde_query_new();
    self->search = g_strdup("");
    self->zoom = SONDE_RANGE_ALL;
    self->hover_ns = SONDE_UNKNOWN;
}

void sonde_document_close(SondeDocument *self)
{
    g_cancellable_cancel(self->closed);
}

void sonde_document_emit(SondeDocument *self, unsigned changes)
{
    if (!g_cancellable_is_cancelled(self->closed))
        g_signal_emit(self, changed_signal, 0, changes);
}

typedef struct {
    GClosure closure;
    unsigned changes;
    void (*changed)(void *owner);
} Observer;

static void call_observer(GClosure *closure, GValue *result, guint n, const GValue *parameters,
                          void *hint, void *unused)
{
    const Observer *observer = (const Observer *)closure;

    if (g_value_get_uint(&parameters[1]) & observer->changes)
        observer->changed(closure->data);
}

void sonde_document_observe(SondeDocument *self, unsigned changes, void (*changed)(void *owner),
                            void *owner)
{
    Observer *observer = (Observer *)g_closure_new_object(sizeof *observer, owner);

    observer->changes = changes;
    observer->changed = changed;
    g_closure_set_marshal(&observer->closure, call_observer);
    g_signal_connect_closure(self, "changed", &observer->closure, FALSE);
}

void sonde_document_set_state(SondeDocument *self, SondeDocumentState state, const char *failure)
{
    g_free(self->failure);
    self->failure = g_strdup(failure);
    self->state = state;
    sonde_document_emit(self, SONDE_CHANGE_STATE | SONDE_CHANGE_DATA);
}

SondeDocumentState sonde_document_state(SondeDocument *self)
{
    return self->state;
}

bool sonde_document_is_live(SondeDocument *self)
{
    return self->state == SONDE_DOCUMENT_LIVE;
}

const char *sonde_document_title(SondeDocument *self)
{
    const char *name = self->path ? sonde_document_property(self, "snapshot_name") : nullptr;

    return name && *name ? name : self->title;
}

void sonde_document_set_title(SondeDocument *self, const char *title)
{
    g_free(self->title);
    self->title = g_strdup(title);
    sonde_document_emit(self, SONDE_CHANGE_DATA);
}

const char *sonde_document_path(SondeDocument *self)
{
    return self->path;
}

const SondeTarget *sonde_document_target(SondeDocument *self)
{
    return self->target;
}

const char *sonde_document_failure(SondeDocument *self)
{
    return self->failure;
}

SondeProfile *sonde_document_profile(SondeDocument *self)
{
    return self->profile;
}

SondeRange sonde_document_span(SondeDocument *self)
{
    sonde_profile_lock(self->profile);
    SondeRange span = sonde_profile_span(self->profile);
    sonde_profile_unlock(self->profile);
    return span;
}

const char *sonde_document_property(SondeDocument *self, const char *key)
{
    sonde_profile_lock(self->profile);
    const char *value = sonde_profile_property(self->profile, key);
    sonde_profile_unlock(self->profile);
    return value;
}

bool sonde_document_has_measure(SondeDocument *self, SondeMeasure measure)
{
    size_t n;

    sonde_profile_lock(self->profile);
    sonde_profile_samples(self->profile, measure, &n);
    sonde_profile_unlock(self->profile);
    return n > 0;
}

bool sonde_document_has_heap(SondeDocument *self)
{
    sonde_profile_lock(self->profile);
    bool has_heap = sonde_profile_has_heap(self->profile);
    sonde_profile_unlock(self->profile);
    return has_heap;
}

bool sonde_document_has_gauge(SondeDocument *self, const char *name)
{
    size_t n;

    sonde_profile_lock(self->profile);
    sonde_profile_gauge(self->profile, name, &n);
    sonde_profile_unlock(self->profile);
    return n > 0;
}

bool sonde_document_has_events(SondeDocument *self, const char *type)
{
    sonde_profile_lock(self->profile);
    size_t n = sonde_events_count(sonde_profile_events(self->profile, type));
    sonde_profile_unlock(self->profile);
    return n > 0;
}

bool sonde_document_is_recording(SondeDocument *self, const char *mode)
{
    const char *modes = sonde_document_property(self, "recording");

    if (!sonde_document_is_live(self) || !modes || !*modes || g_str_equal(modes, "none"))
        return false;
    g_auto(GStrv) names = g_strsplit_set(modes, ", ", -1);
    return !mode || g_strv_contains((const char *const *)names, mode);
}

bool sonde_document_is_paused(SondeDocument *self)
{
    return sonde_document_is_live(self) &&
           g_strcmp0(sonde_document_property(self, "paused"), "true") == 0;
}

void sonde_document_show(SondeDocument *self, const char *path)
{
    g_signal_emit_by_name(self, "show", path);
}

void sonde_document_notify(SondeDocument *self, GtkMessageType type, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_signal_emit_by_name(self, "notice", type, valid);
}
