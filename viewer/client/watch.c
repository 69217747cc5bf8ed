/* watch.c: fills a profile from a live agent. */
#include <sonde/client.h>

typedef struct {
    SondeProfile **profile;
    void (*changed)(void *data);
    void *data;
} Watch;

static gboolean on_fetched(void *profile, const SondeBlockView *block, GError **error)
{
    return sonde_profile_feed(profile, block, error);
}

static gboolean on_watched(void *data, const SondeBlockView *block, GError **error)
{
    const Watch *watch = data;

    if (!sonde_profile_feed(*watch->profile, block, error))
        return FALSE;
    sonde_profile_compact(watch->profile);
    watch->changed(watch->data);
    return TRUE;
}

static SondeProfile *fetch(SondeClient *client, const char *command, const SondeProgress *progress,
                           GCancellable *cancel, GError **error)
{
    g_autoptr(SondeProfile) profile = sonde_profile_new();
    SondeRequest request = {command, nullptr, progress, on_fetched, profile};
    g_auto(GStrv) answers = sonde_client_call(client, &request, cancel, error);

    return answers ? g_steal_pointer(&profile) : nullptr;
}

SondeProfile *sonde_client_fetch(SondeClient *client, GCancellable *cancel, GError **error)
{
    return fetch(client, "performance", nullptr, cancel, error);
}

SondeProfile *sonde_client_fetch_heap(SondeClient *client, const SondeProgress *progress,
                                      GCancellable *cancel, GError **error)
{
    return fetch(client, "memory", progress, cancel, error);
}

gboolean sonde_client_watch(SondeClient *client, SondeProfile **profile,
                            void (*changed)(void *data), void *data, GCancellable *cancel,
                            GError **error)
{
    g_autofree char *after =
        g_strdup_printf("after=%" G_GUINT64_FORMAT, sonde_profile_sequence(*profile));
    SondeRequest request = {"watch", (const char *[]){after, nullptr}, .block = on_watched,
                            .data = &(Watch){profile, changed, data}};
    g_auto(GStrv) answers = sonde_client_call(client, &request, cancel, error);
    return answers != nullptr;
}
