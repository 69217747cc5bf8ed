#include "look-up.h"

#define LEAST_FOLLOWED 4

static const char *place_text(GStringChunk *texts, const SondeDictionary *dictionary,
                              uint32_t frame)
{
    g_autofree char *place = sonde_frame_place(dictionary, frame);

    return g_string_chunk_insert(texts, place);
}

static void add_site(GArray *sites, GStringChunk *texts, const SondeDictionary *dictionary,
                     const SondeSurvivors *site)
{
    g_array_append_val(sites, ((SondeHeapSite){dictionary->strings.items[site->class],
                                               place_text(texts, dictionary, site->frame),
                                               place_text(texts, dictionary, site->owner),
                                               site->live_bytes, site->live_objects}));
}

/* A snapshot lacks the promoted garbage that young collections take for alive. If it has none of a
 * site's objects, though, it may only have failed to mark them. */
static bool is_cleared(const SondeCensus *census, const SondeLeak *leak,
                       const SondeHolding *holding)
{
    return !leak->is_confirmed && holding->n_followed >= LEAST_FOLLOWED &&
           (double)holding->oldest_ns < ((double)census->end_ns - leak->site->first_ns) / 2;
}

GPtrArray *sonde_leaks_look_up(SondeProfile *profile, const SondeQuery *query,
                               const SondeCensus *census, GArray *leaks, GCancellable *cancel,
                               GError **error)
{
    if (!leaks->len || !sonde_profile_has_heap(profile))
        return g_ptr_array_new();

    const SondeDictionary *dictionary = sonde_profile_dictionary(profile);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
    g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(SondeHeapSite));

    for (unsigned i = 0; i < leaks->len; i++)
        add_site(sites, texts, dictionary, g_array_index(leaks, SondeLeak, i).site);
    for (size_t i = 0; i < census->n_sites; i++)
        add_site(sites, texts, dictionary, &census->sites[i]);

    GPtrArray *holdings = sonde_heap_holders(profile, query, sites, leaks->len, cancel, error);
    for (unsigned i = leaks->len; holdings && i-- > 0;) {
        if (is_cleared(census, &g_array_index(leaks, SondeLeak, i), holdings->pdata[i])) {
            g_array_remove_index(leaks, i);
            g_ptr_array_remove_index(holdings, i);
        }
    }
    return holdings;
}
