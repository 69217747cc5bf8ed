#include "document/task.h"

#include "document/document-private.h"
#include "document/meter.h"
#include "widgets/progress.h"

typedef struct {
    SondeTask task;
    void *data;
    char *title;
    SondeDocument *document;
    GCancellable *cancel;
    gulong on_close;
    SondeMeter meter;
    guint timer;
    GtkWidget *bar; /* owned; nullptr until the work has taken a while */
} Run;

static void cancel_run(GCancellable *unused, void *cancel)
{
    g_cancellable_cancel(cancel);
}

static gboolean show_progress(void *data)
{
    Run *run = data;
    double fraction;
    g_autofree char *stage = sonde_meter_read(&run->meter, &fraction);
    g_autofree char *text = g_strconcat(run->title, *stage ? ": " : "…", stage, nullptr);

    if (g_cancellable_is_cancelled(run->document->closed))
        return G_SOURCE_CONTINUE;
    if (!run->bar) {
        run->bar = g_object_ref_sink(sonde_progress_bar_new(run->cancel));
        g_signal_emit_by_name(run->document, "task", run->bar);
    }
    sonde_progress_bar_update(run->bar, text, fraction);
    return G_SOURCE_CONTINUE;
}

static void work(GTask *task, void *source, void *data, GCancellable *cancel)
{
    Run *run = data;
    SondeProgress progress = sonde_meter_progress(&run->meter);
    GError *error = nullptr;

    if (run->task.run(run->data, &progress, cancel, &error))
        g_task_return_boolean(task, TRUE);
    else
        g_task_return_error(task, error);
}

static void run_free(Run *run)
{
    g_source_remove(run->timer);
    if (run->bar) {
        gtk_widget_destroy(run->bar);
        g_object_unref(run->bar);
    }
    if (run->task.free)
        run->task.free(run->data);
    g_cancellable_disconnect(run->document->closed, run->on_close);
    g_object_unref(run->cancel);
    g_object_unref(run->document);
    g_free(run->title);
    g_free(run);
}

static void report_outcome(Run *run, const GError *error)
{
    if (!error && run->task.done)
        run->task.done(run->document, run->data);
    else if (error && run->task.failed)
        run->task.failed(run->document, error);
    else if (error && !g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        sonde_document_notify(run->document, GTK_MESSAGE_ERROR, "%s failed: %s", run->title,
                              error->message);
}

static void finish(GObject *source, GAsyncResult *result, void *data)
{
    Run *run = data;
    g_autoptr(GError) error = nullptr;

    g_task_propagate_boolean(G_TASK(result), &error);
    if (!g_cancellable_is_cancelled(run->document->closed))
        report_outcome(run, error);
    run_free(run);
}

void sonde_task_start(SondeDocument *document, const SondeTask *description, void *data)
{
    Run *run = g_new0(Run, 1);

    run->task = *description;
    run->data = data;
    run->title = g_strdup(description->title);
    run->document = g_object_ref(document);
    run->cancel = g_cancellable_new();
    run->on_close =
        g_cancellable_connect(document->closed, G_CALLBACK(cancel_run), run->cancel, nullptr);
    run->timer = g_timeout_add(SONDE_METER_DELAY_MS, show_progress, run);

    g_autoptr(GTask) task = g_task_new(nullptr, run->cancel, finish, run);
    /* Work that succeeded in spite of a late Cancel, such as a saved file, is a success. */
    g_task_set_check_cancellable(task, FALSE);
    g_task_set_task_data(task, run, nullptr);
    g_task_run_in_thread(task, work);
}
