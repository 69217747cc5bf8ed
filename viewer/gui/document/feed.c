#include "document/feed.h"

#include <sonde/clock.h>
#include <sonde/compare.h>

#include "document/meter.h"
#include "widgets/ui.h"

enum {
    /* After a run for live data, rest this many times the CPU time that it took. */
    REST_FACTOR = 200,
    /* Drawing a result comes later, and costs about as much as handing it to its widget. */
    SHOWING_FACTOR = 2,
    MAX_REST_SECONDS = 30
};

/* One run. It outlives the feed if the widget goes first. */
typedef struct {
    SondeFeed *feed; /* nullptr once superseded */
    const SondeView *view;
    SondeJob job;
    SondeFeedShape shape;
    SondeProfile *profile;
    GPtrArray *compared; /* or nullptr */
    unsigned n_before;
    SondeQuery *query;
    GCancellable *cancel;
    SondeMeter meter;
    int64_t started_ns, cpu_ns;
} Run;

struct SondeFeed {
    SondeDocument *document;
    GtkWidget *owner;
    SondeFeedDone done;
    SondeFeedBusy busy;
    char *view;
    SondeJob job;
    SondeFeedShape shape;
    GHashTable *options;
    const char *ignored;
    unsigned follows;
    bool enabled, is_uncompared;

    bool question_changed, data_changed;
    int64_t rest_until_ns;
    int64_t delivery_ns; /* the main thread's CPU time for the last result */
    guint start_timer, busy_timer;
    Run *run;
    void *result;
};

static void schedule(SondeFeed *feed);

static void free_result(GTask *task, void *source, void *result, GCancellable *cancel)
{
    g_task_set_task_data(task, nullptr, nullptr);
    g_task_return_boolean(task, TRUE);
}

/* A large result takes a while to free, so a worker does it. */
static void discard(void *result, GDestroyNotify free)
{
    if (!result)
        return;

    g_autoptr(GTask) task = g_task_new(nullptr, nullptr, nullptr, nullptr);
    g_task_set_task_data(task, result, free);
    g_task_run_in_thread(task, free_result);
}

static SondeTable *compare(Run *run, GError **error)
{
    SondeProfile **runs = (SondeProfile **)run->compared->pdata;
    g_autoptr(SondeComparison) comparison =
        sonde_comparison_new(run->view, runs, run->n_before, runs + run->n_before,
                             run->compared->len - run->n_before, run->query, run->cancel, error);

    return comparison ? sonde_comparison_table(comparison) : nullptr;
}

static void *run_view(Run *run, GError **error)
{
    g_autoptr(SondeTable) table =
        run->compared ? compare(run, error)
                      : sonde_view_run(run->view, run->profile, run->query, run->cancel, error);

    if (table && run->shape)
        return run->shape(table, run->query, run->cancel, error);
    return g_steal_pointer(&table);
}

static void *compute(Run *run, GError **error)
{
    if (run->view)
        return run_view(run, error);

    sonde_profile_lock(run->profile);
    void *result = run->job.run(run->profile, run->query, run->cancel, error);
    sonde_profile_unlock(run->profile);
    return result;
}

static void work(GTask *task, void *source, void *data, GCancellable *cancel)
{
    Run *run = data;
    GError *error = nullptr;
    int64_t cpu_before_ns = sonde_own_cpu_ns();
    void *result = compute(run, &error);

    run->cpu_ns = sonde_own_cpu_ns() - cpu_before_ns;
    if (error)
        g_task_return_error(task, error);
    else
        g_task_return_pointer(task, result, nullptr);
}

static void run_free(Run *run)
{
    sonde_profile_unref(run->profile);
    g_clear_pointer(&run->compared, g_ptr_array_unref);
    sonde_query_free(run->query);
    g_object_unref(run->cancel);
    g_free(run);
}

static void let_go_of_run(SondeFeed *feed)
{
    g_clear_handle_id(&feed->busy_timer, g_source_remove);
    if (feed->run) {
        feed->run->feed = nullptr;
        g_cancellable_cancel(feed->run->cancel);
        feed->run = nullptr;
    }
}

static void deliver(SondeFeed *feed, void *result, const GError *error)
{
    void *old = feed->result;
    GDestroyNotify free = feed->job.free;

    feed->result = result;
    if (feed->busy)
        feed->busy(feed->owner, nullptr, 0);
    feed->done(feed->owner, result, error);
    discard(old, free);
}

static void finish(GObject *source, GAsyncResult *task, void *data)
{
    Run *run = data;
    SondeFeed *feed = run->feed;
    g_autoptr(GError) error = nullptr;
    void *result = g_task_propagate_pointer(G_TASK(task), &error);

    if (feed) {
        GtkWidget *owner = g_object_ref(feed->owner); /* which keeps the feed */
        int64_t cpu_ns = run->cpu_ns + SHOWING_FACTOR * feed->delivery_ns;

        let_go_of_run(feed);
        feed->rest_until_ns =
            sonde_now_ns() + MIN(REST_FACTOR * cpu_ns, MAX_REST_SECONDS * SONDE_SECOND);
        schedule(feed);
        int64_t before_ns = sonde_own_cpu_ns();
        deliver(feed, result, error);
        feed->delivery_ns = sonde_own_cpu_ns() - before_ns;
        g_object_unref(owner);
    } else {
        discard(result, run->job.free);
    }
    run_free(run);
}

static gboolean report_busy(void *data)
{
    SondeFeed *feed = data;
    double fraction;
    g_autofree char *stage = sonde_meter_read(&feed->run->meter, &fraction);

    feed->busy(feed->owner, stage, fraction);
    return G_SOURCE_CONTINUE;
}

static SondeQuery *build_query(SondeFeed *feed)
{
    SondeDocument *document = feed->document;
    const SondeQuery *chosen = sonde_document_query(document);
    SondeQuery *query =
        feed->follows & SONDE_CHANGE_OPTIONS ? sonde_query_copy(chosen) : sonde_query_new();

    sonde_query_set_range(query, feed->follows & SONDE_CHANGE_ZOOM
                                     ? sonde_document_shown_time(document)
                                 : feed->follows & SONDE_CHANGE_RANGE ? sonde_query_range(chosen)
                                                                      : SONDE_RANGE_ALL);
    sonde_query_set(query, "thread", nullptr);
    if (feed->follows & SONDE_CHANGE_THREADS)
        for (const char *const *name = sonde_query_get_all(chosen, "thread"); *name; name++)
            sonde_query_add(query, "thread", *name);
    if (feed->follows & SONDE_CHANGE_METHOD) {
        sonde_query_set(query, "method", sonde_document_method(document));
        sonde_query_set(query, "signature", sonde_document_signature(document));
    }

    g_auto(GStrv) ignored = g_strsplit(feed->ignored ? feed->ignored : "", " ", -1);
    for (char **option = ignored; *option; option++)
        sonde_query_set(query, *option, nullptr);

    GHashTableIter options;
    void *name, *value;
    for (g_hash_table_iter_init(&options, feed->options);
         g_hash_table_iter_next(&options, &name, &value);)
        sonde_query_set(query, name, value);
    return query;
}

static void launch(SondeFeed *feed, const SondeView *view, bool for_user)
{
    Run *run = feed->run = g_new0(Run, 1);
    SondeProgress progress = sonde_meter_progress(&run->meter);

    run->feed = feed;
    run->view = view;
    run->job = feed->job;
    run->shape = feed->shape;
    run->profile = sonde_profile_ref(sonde_document_profile(feed->document));
    run->compared =
        feed->is_uncompared ? nullptr : sonde_document_runs(feed->document, &run->n_before);
    if (run->compared)
        g_ptr_array_ref(run->compared);
    run->query = build_query(feed);
    run->cancel = g_cancellable_new();
    run->started_ns = sonde_now_ns();
    sonde_query_set_progress(run->query, &progress);
    if (feed->busy && for_user)
        feed->busy_timer = g_timeout_add(SONDE_METER_DELAY_MS, report_busy, feed);

    g_autoptr(GTask) task = g_task_new(nullptr, nullptr, finish, run);
    g_task_set_task_data(task, run, nullptr);
    g_task_run_in_thread(task, work);
}

static gboolean start(void *data)
{
    SondeFeed *feed = data;
    bool for_user = feed->question_changed;
    bool lacks_method =
        feed->follows & SONDE_CHANGE_METHOD && !sonde_document_method(feed->document);
    g_autoptr(GError) error = nullptr;

    feed->start_timer = 0;
    if (!gtk_widget_get_mapped(feed->owner))
        return G_SOURCE_REMOVE;
    feed->question_changed = feed->data_changed = false;
    let_go_of_run(feed);

    const SondeView *view = feed->view ? sonde_view_find(feed->view, &error) : nullptr;
    if (error || !feed->enabled || lacks_method)
        deliver(feed, nullptr, error);
    else
        launch(feed, view, for_user);
    return G_SOURCE_REMOVE;
}

static void schedule(SondeFeed *feed)
{
    if (feed->question_changed) {
        /* Starting when idle gathers the changes that come together. */
        let_go_of_run(feed);
        g_clear_handle_id(&feed->start_timer, g_source_remove);
        feed->start_timer = g_idle_add(start, feed);
    } else if (feed->data_changed && !feed->run && !feed->start_timer) {
        int64_t rest_ns = MAX(feed->rest_until_ns - sonde_now_ns(), 0);

        feed->start_timer = g_timeout_add(rest_ns / SONDE_MS, start, feed);
    }
}

void sonde_feed_refresh(SondeFeed *feed)
{
    feed->question_changed = true;
    schedule(feed);
}

/* While a range is dragged, a run that has only just begun may finish, so that views keep up. */
static bool may_finish(const SondeFeed *feed, unsigned changes)
{
    return (changes == SONDE_CHANGE_RANGE || changes == SONDE_CHANGE_ZOOM) && feed->run &&
           sonde_now_ns() - feed->run->started_ns < 150 * SONDE_MS;
}

static void on_changed(SondeDocument *document, unsigned changes, SondeFeed *feed)
{
    changes &= feed->follows;
    if (may_finish(feed, changes)) {
        feed->question_changed = true;
    } else if (changes & ~SONDE_CHANGE_DATA) {
        sonde_feed_refresh(feed);
    } else if (changes) {
        feed->data_changed = true;
        if (!feed->run)
            schedule(feed);
    }
}

static void on_destroy(SondeFeed *feed)
{
    g_signal_handlers_disconnect_by_data(feed->document, feed);
    g_signal_handlers_disconnect_by_data(feed->owner, feed);
    let_go_of_run(feed);
    g_clear_handle_id(&feed->start_timer, g_source_remove);
}

static void feed_free(void *data)
{
    SondeFeed *feed = data;

    g_clear_handle_id(&feed->start_timer, g_source_remove);
    discard(feed->result, feed->job.free);
    g_hash_table_unref(feed->options);
    g_object_unref(feed->document);
    g_free(feed->view);
    g_free(feed);
}

SondeFeed *sonde_feed_new_job(SondeDocument *document, const SondeJob *job, SondeFeedDone done,
                              void *owner)
{
    SondeFeed *feed = g_new0(SondeFeed, 1);

    feed->document = g_object_ref(document);
    feed->owner = GTK_WIDGET(owner);
    feed->done = done;
    feed->job = *job;
    feed->options = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    feed->follows = SONDE_CHANGE_DATA | SONDE_CHANGE_QUERY;
    feed->enabled = true;
    g_signal_connect(document, "changed", G_CALLBACK(on_changed), feed);
    g_signal_connect_swapped(owner, "map", G_CALLBACK(schedule), feed);
    g_signal_connect_swapped(owner, "destroy", G_CALLBACK(on_destroy), feed);
    sonde_ui_keep(owner, feed, feed_free);
    sonde_feed_refresh(feed);
    return feed;
}

SondeFeed *sonde_feed_new(SondeDocument *document, const char *view, SondeFeedDone done,
                          void *owner)
{
    const SondeJob job = {.free = (GDestroyNotify)sonde_table_unref};
    SondeFeed *feed = sonde_feed_new_job(document, &job, done, owner);

    feed->view = g_strdup(view);
    return feed;
}

void sonde_feed_set_view(SondeFeed *feed, const char *view)
{
    if (g_strcmp0(feed->view, view) == 0)
        return;
    g_free(feed->view);
    feed->view = g_strdup(view);
    sonde_feed_refresh(feed);
}

void sonde_feed_set(SondeFeed *feed, const char *option, const char *value)
{
    if (g_strcmp0(g_hash_table_lookup(feed->options, option), value) == 0)
        return;
    if (value)
        g_hash_table_insert(feed->options, g_strdup(option), g_strdup(value));
    else
        g_hash_table_remove(feed->options, option);
    sonde_feed_refresh(feed);
}

void sonde_feed_ignore(SondeFeed *feed, const char *options)
{
    feed->ignored = options;
}

void sonde_feed_follow(SondeFeed *feed, unsigned changes)
{
    if (changes == feed->follows)
        return;
    feed->follows = changes;
    sonde_feed_refresh(feed);
}

void sonde_feed_set_shape(SondeFeed *feed, SondeFeedShape shape, GDestroyNotify free)
{
    feed->shape = shape;
    feed->job.free = free;
}

void sonde_feed_leave_uncompared(SondeFeed *feed)
{
    feed->is_uncompared = true;
}

void sonde_feed_set_enabled(SondeFeed *feed, bool enabled)
{
    if (enabled == feed->enabled)
        return;
    feed->enabled = enabled;
    sonde_feed_refresh(feed);
}

void sonde_feed_on_busy(SondeFeed *feed, SondeFeedBusy busy)
{
    feed->busy = busy;
}

bool sonde_feed_is_filtered(SondeFeed *feed)
{
    return sonde_document_filters(feed->document) & feed->follows;
}
