#include "alloc/sites.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <sonde/index.h>
#include <sonde/survivors.h>

#include "recorder.h"
#include "trace/filter.h"

enum {
    MAX_REMEMBERED = 4096
};

typedef enum {
    ORIGIN_UNKNOWN,
    ORIGIN_APPLICATION,
    ORIGIN_OTHER
} Origin;

static SONDE_ARRAY(SondeAllocationSite) sites;
static SONDE_ARRAY(uint32_t) unused; /* numbers; there is room for all */
static SondeIndex numbers;
static unsigned n_remembered;
static SONDE_ARRAY(uint8_t) origins; /* by method */

static bool is_application(uint32_t method)
{
    const SondeDictionary *dictionary = sonde_recorder_dictionary();

    if (!SONDE_RESERVE(origins, (size_t)method + 1))
        return false;
    if (origins.items[method] == ORIGIN_UNKNOWN) {
        uint32_t class = dictionary->methods.items[method].class_name;
        const char *name = dictionary->strings.items[class];
        origins.items[method] = class && !sonde_is_library_class(name) && !strstr(name, "$$Lambda")
                                    ? ORIGIN_APPLICATION
                                    : ORIGIN_OTHER;
    }
    return origins.items[method] == ORIGIN_APPLICATION;
}

/* A line is one site however it was compiled. */
static uint32_t plain_frame(uint32_t id)
{
    SondeDictionary *dictionary = sonde_recorder_dictionary();
    SondeFrame frame = dictionary->frames.items[id];

    return frame.kind == SONDE_FRAME_NOTE
               ? id
               : sonde_dictionary_frame(dictionary, frame.method, frame.line, SONDE_FRAME_JAVA);
}

static uint32_t add_site(SondeSiteKey key, uint64_t hash)
{
    uint32_t number = unused.n ? unused.items[unused.n - 1] : (uint32_t)sites.n + 1;

    if (!SONDE_RESERVE(sites, number) || !SONDE_RESERVE(unused, number) ||
        !sonde_index_put(&numbers, hash, number))
        return 0;
    if (unused.n)
        unused.n--;
    else
        sites.n++;
    sites.items[number - 1] = (SondeAllocationSite){key};
    return number;
}

uint32_t sonde_alloc_site_of(uint32_t class, const SondeKept *stack)
{
    const SondeDictionary *dictionary = sonde_recorder_dictionary();
    size_t n, owner = 0;
    const uint32_t *frames = sonde_kept_frames(stack, &n);

    if (!n)
        return 0;
    while (owner < n && !is_application(dictionary->frames.items[frames[owner]].method))
        owner++;

    SondeSiteKey key = {class, plain_frame(frames[0]), plain_frame(frames[owner < n ? owner : 0])};
    uint64_t hash = sonde_hash(&key, sizeof key);
    uint32_t number = sonde_index_get(&numbers, hash);
    if (number || (number = add_site(key, hash)))
        sonde_alloc_site_at(number)->n_references++;
    return number;
}

void sonde_alloc_site_unref(uint32_t number)
{
    SondeAllocationSite *site = number ? sonde_alloc_site_at(number) : nullptr;

    if (site && --site->n_references == 0) {
        sonde_index_remove(&numbers, sonde_hash(&site->key, sizeof site->key));
        unused.items[unused.n++] = number;
    }
}

void sonde_alloc_site_lose(uint32_t number, double bytes, int64_t born_ns, int64_t found_ns)
{
    SondeAllocationSite *site = sonde_alloc_site_at(number);
    SondeLosses *lost = &site->lost;

    lost->bytes += bytes;
    lost->last_bytes = bytes + (found_ns == lost->last_ns ? lost->last_bytes : 0);
    lost->last_ns = found_ns;
    lost->most_bytes = MAX(lost->most_bytes, lost->last_bytes);
    lost->first_ns = lost->first_ns ? MIN(lost->first_ns, born_ns) : born_ns;
    lost->life_ns = MAX(lost->life_ns, found_ns - born_ns);
    if (!site->is_remembered && lost->life_ns >= SONDE_LEAK_MIN_SPAN_NS &&
        n_remembered < MAX_REMEMBERED) {
        site->is_remembered = true;
        site->n_references++;
        n_remembered++;
    }
}

SondeAllocationSite *sonde_alloc_site_at(uint32_t number)
{
    return &sites.items[number - 1];
}

uint32_t sonde_alloc_sites_limit(void)
{
    return sites.n + 1;
}

void sonde_alloc_sites_clear(void)
{
    free(sites.items);
    free(unused.items);
    memset(&unused, 0, sizeof unused);
    memset(&sites, 0, sizeof sites);
    sonde_index_clear(&numbers);
    n_remembered = 0;
}
