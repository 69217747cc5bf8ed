/* live.c: keeps a document connected to its agent, and gives the agent commands. */
#include <malloc.h>

#include <sonde/path.h>

#include "document/document-private.h"

enum {
    FIRST_RETRY_MS = 250,
    LAST_RETRY_MS = 5000,
    DETAIL_BYTES = 32 << 20,
    LASTING_BYTES = 32 << 20,
    EXPANSION = 6,
    TRIM_SECONDS = 10,
};

static SondeTarget *copy_target(const SondeTarget *target)
{
    SondeTarget *copy = g_memdup2(target, sizeof *target);

    copy->name = g_strdup(target->name);
    copy->options = g_strdup(target->options);
    copy->token_file = g_strdup(target->token_file);
    copy->via = g_strdup(target->via);
    return copy;
}

void sonde_document_free_target(SondeTarget *target)
{
    g_free((char *)target->name);
    g_free((char *)target->options);
    g_free((char *)target->token_file);
    g_free((char *)target->via);
    g_free(target);
}

bool sonde_target_is_remote(const SondeTarget *target)
{
    return target->via || strchr(target->name, ':');
}

size_t sonde_target_host_length(const SondeTarget *target)
{
    static const char scheme[] = "ssh://";

    return g_str_has_prefix(target->name, scheme)
               ? strlen(scheme) + strcspn(target->name + strlen(scheme), "/")
               : 0;
}

/* A name or a port may lead to another JVM by now, which must get none of our commands. */
SondeClient *sonde_document_connect(SondeDocument *self, GCancellable *cancel, GError **error)
{
    SondeTarget target = *self->target;

    target.attach = false;
    target.options = nullptr;
    g_autoptr(SondeClient) client = sonde_client_connect(&target, cancel, error);
    if (client && sonde_client_agent(client)->instance != self->instance) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG,
                    "“%s” is now another run of the application. Open it again.", target.name);
        return nullptr;
    }
    return g_steal_pointer(&client);
}

/* News from the watcher for the main thread. */
typedef struct {
    SondeDocument *document;
    SondeDocumentState state;
    char *title, *failure;
} News;

static gboolean apply_news(void *data)
{
    g_autofree News *news = data;
    g_autoptr(SondeDocument) self = news->document;
    g_autofree char *failure = news->failure;

    if (news->title) {
        g_free(self->title);
        self->title = news->title;
        self->is_named = true;
    }
    sonde_document_set_state(self, news->state, failure);
    return G_SOURCE_REMOVE;
}

static void post_state(SondeDocument *self, SondeDocumentState state, const char *title,
                       const GError *error)
{
    News news = {g_object_ref(self), state,
                 title && *title ? g_utf8_make_valid(title, -1) : nullptr,
                 error ? g_utf8_make_valid(error->message, -1) : nullptr};

    g_idle_add(apply_news, g_memdup2(&news, sizeof news));
}

/* An application that was given no name goes by its main class or its jar. */
static void name_by_command(SondeDocument *self)
{
    const char *command = sonde_document_property(self, "command");
    const char *place =
        sonde_document_property(self, sonde_target_is_remote(self->target) ? "host" : "pid");
    char name[SONDE_SHORT_NAME_BYTES];

    if (self->is_named || !command || !place)
        return;

    g_autofree char *main_class = g_strndup(command, strcspn(command, " "));
    sonde_path_short_name(main_class, name);
    g_free(self->title);
    self->title = g_strdup_printf("%s (%s)", name, place);
    self->is_named = true;
}

SondeProfile *sonde_document_latest_profile(SondeDocument *self)
{
    SondeProfile *successor = g_atomic_pointer_exchange(&self->successor, nullptr);

    if (successor) {
        sonde_profile_unref(self->next_profile);
        self->next_profile = successor;
    }
    return self->next_profile ? self->next_profile : self->profile;
}

static gboolean announce_data(void *data)
{
    SondeDocument *self = data;

    g_atomic_int_set(&self->data_is_queued, false);
    if (sonde_document_latest_profile(self) != self->profile) {
        SondeProfile *old = self->profile;

        /* The pages will be made anew, and an open menu or dialog may belong to one. */
        if (gtk_grab_get_current())
            return g_atomic_int_compare_and_exchange(&self->data_is_queued, false, true);
        self->profile = g_steal_pointer(&self->next_profile);
        sonde_document_emit(self, SONDE_CHANGE_PROFILE);
        sonde_profile_unref(old);
    }
    name_by_command(self);
    sonde_document_emit(self, SONDE_CHANGE_DATA);
    return G_SOURCE_REMOVE;
}

/* What only the watching thread uses. */
typedef struct {
    SondeDocument *document;
    SondeProfile *profile, *announced;
    int64_t trimmed_ns;
} Watcher;

/* The profile is not compressed, so it takes some times the room of the agent's history. */
static void bound_memory(Watcher *watcher)
{
    const char *history = sonde_profile_property(watcher->profile, "agent_history_bytes");
    size_t history_bytes =
        history ? MIN(g_ascii_strtoull(history, nullptr, 10), SIZE_MAX / EXPANSION) : 0;

    sonde_profile_bound(watcher->profile, MAX(EXPANSION * history_bytes, DETAIL_BYTES),
                        LASTING_BYTES);

    /* Views come and go on many threads, and each thread's arena would keep its peak. */
    if (sonde_now_ns() > watcher->trimmed_ns + TRIM_SECONDS * SONDE_SECOND) {
        malloc_trim(0);
        watcher->trimmed_ns = sonde_now_ns();
    }
}

/* The history comes as a burst of flushes, which the delay turns into few updates. */
static void on_flush(void *data)
{
    Watcher *watcher = data;
    SondeDocument *self = watcher->document;

    bound_memory(watcher);
    if (watcher->profile != watcher->announced) {
        watcher->announced = watcher->profile;
        sonde_profile_unref(
            g_atomic_pointer_exchange(&self->successor, sonde_profile_ref(watcher->profile)));
    }
    if (g_atomic_int_compare_and_exchange(&self->data_is_queued, false, true))
        g_timeout_add_full(G_PRIORITY_DEFAULT_IDLE, 40, announce_data, g_object_ref(self),
                           g_object_unref);
}

static void wait_unless_closed(SondeDocument *self, int delay_ms)
{
    GPollFD closed;

    if (!g_cancellable_make_pollfd(self->closed, &closed))
        return;
    g_poll(&closed, 1, delay_ms);
    g_cancellable_release_fd(self->closed);
}

/* Returns nullptr once there is nothing to come back to. Only a network fails for a while. */
static SondeClient *reconnect(SondeDocument *self)
{
    bool remote = sonde_target_is_remote(self->target);

    for (int delay_ms = FIRST_RETRY_MS;; delay_ms = MIN(2 * delay_ms, LAST_RETRY_MS)) {
        g_autoptr(GError) error = nullptr;

        wait_unless_closed(self, delay_ms);
        if (g_cancellable_is_cancelled(self->closed))
            return nullptr;
        SondeClient *client = sonde_document_connect(self, self->closed, &error);
        if (client || !remote || g_error_matches(error, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG) ||
            g_error_matches(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND) ||
            g_error_matches(error, G_IO_ERROR, G_IO_ERROR_NOT_CONNECTED))
            return client;
        post_state(self, SONDE_DOCUMENT_RECONNECTING, nullptr, error);
    }
}

static void watch(SondeDocument *self, SondeClient *client)
{
    Watcher watcher = {self, sonde_profile_ref(self->profile), self->profile};

    while (client) {
        g_autoptr(GError) error = nullptr;

        post_state(self, SONDE_DOCUMENT_LIVE, sonde_client_agent(client)->name, nullptr);
        bool ended =
            sonde_client_watch(client, &watcher.profile, on_flush, &watcher, self->closed, &error);
        sonde_client_free(client);
        if (ended)
            break;
        post_state(self, SONDE_DOCUMENT_RECONNECTING, nullptr, error);
        client = reconnect(self);
    }
    sonde_profile_unref(watcher.profile);
    post_state(self, SONDE_DOCUMENT_ENDED, nullptr, nullptr);
}

static gboolean release(void *document)
{
    g_object_unref(document);
    return G_SOURCE_REMOVE;
}

static void *run_watcher(void *data)
{
    SondeDocument *self = data;
    g_autoptr(GError) error = nullptr;
    SondeClient *client = sonde_client_connect(self->target, self->closed, &error);

    if (client) {
        self->instance = sonde_client_agent(client)->instance;
        watch(self, client);
    } else {
        post_state(self, SONDE_DOCUMENT_FAILED, nullptr, error);
    }
    g_idle_add(release, self);
    return nullptr;
}

SondeDocument *sonde_document_open_target(const SondeTarget *target)
{
    SondeDocument *self = g_object_new(SONDE_TYPE_DOCUMENT, nullptr);

    self->target = copy_target(target);
    self->title = g_utf8_make_valid(*target->name || !target->via ? target->name : target->via, -1);
    g_thread_unref(g_thread_new("watcher", run_watcher, g_object_ref(self)));
    return self;
}

typedef struct {
    char *name, **arguments;
    SondeCommandDone done;
    GWeakRef owner;
} Command;

static void command_free(void *data)
{
    Command *command = data;

    g_free(command->name);
    g_strfreev(command->arguments);
    g_weak_ref_clear(&command->owner);
    g_free(command);
}

static void command_run(GTask *task, void *document, void *data, GCancellable *cancel)
{
    Command *command = data;
    SondeRequest request = {command->name, (const char *const *)command->arguments};
    GError *error = nullptr;
    g_autoptr(SondeClient) client = sonde_document_connect(document, cancel, &error);
    char **answers = client ? sonde_client_call(client, &request, cancel, &error) : nullptr;

    if (answers)
        g_task_return_pointer(task, answers, (GDestroyNotify)g_strfreev);
    else
        g_task_return_error(task, error);
}

static void command_done(GObject *document, GAsyncResult *result, void *data)
{
    Command *command = data;
    g_autoptr(GError) error = nullptr;
    g_auto(GStrv) answers = g_task_propagate_pointer(G_TASK(result), &error);
    g_autoptr(GObject) owner = g_weak_ref_get(&command->owner);

    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return;
    if (error)
        sonde_document_notify(SONDE_DOCUMENT(document), GTK_MESSAGE_ERROR, "%s", error->message);
    if (command->done && owner)
        command->done(owner, (const char *const *)answers);
}

void sonde_document_command(SondeDocument *self, const char *name, const char *const *arguments,
                            SondeCommandDone done, void *owner)
{
    g_return_if_fail(self->target);

    Command *command = g_new0(Command, 1);
    command->name = g_strdup(name);
    command->arguments = g_strdupv((char **)arguments);
    command->done = done;
    g_weak_ref_init(&command->owner, owner ? owner : self);

    g_autoptr(GTask) task = g_task_new(self, self->closed, command_done, command);
    g_task_set_task_data(task, command, command_free);
    g_task_run_in_thread(task, command_run);
}
