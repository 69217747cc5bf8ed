#include "trace/sites.h"

#include <errno.h>
#include <pthread.h>

#include <sonde/index.h>
#include <sonde/text.h>

#include "bytecode/bytes.h"
#include "recorder.h"
#include "trace/arena.h"

/* All of a method's names and lines, in one block that is also its key. */
typedef struct {
    SondeSiteNames names;
    size_t size;
    char key[];
} Record;

SondeSite *sonde_sites;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static SondeIndex by_hash;
static _Atomic uint32_t limit = SONDE_FIRST_SITE;

int sonde_sites_open(void)
{
    static const SondeSiteNames none = {"", "", "", "", ""};

    if (sonde_sites)
        return 0;
    sonde_sites = calloc(SONDE_MAX_SITES, sizeof *sonde_sites);
    if (!sonde_sites)
        return -ENOMEM;

    for (int i = 0; i < SONDE_FIRST_SITE; i++) {
        sonde_sites[i].names = &none;
        sonde_sites[i].is_hot = i != SONDE_SITE_ALWAYS_TIMED;
        if (i > SONDE_SITE_NEVER_TIMED_LINES)
            sonde_sites[i].nth = ++sonde_sites[SONDE_SITE_NEVER_TIMED_LINES].n_lines;
    }
    return 0;
}

static const char *copy_text(char **to, const char *text)
{
    char *copy = *to;

    *to = stpcpy(copy, text) + 1;
    return copy;
}

static Record *new_record(const SondeSiteNames *names, const uint16_t *lines, size_t n_lines)
{
    size_t size = strlen(names->class_name) + strlen(names->name) + strlen(names->descriptor) +
                  strlen(names->file) + strlen(names->delegate) + 5 + n_lines * sizeof *lines;
    Record *record = malloc(sizeof *record + size);
    if (!record)
        return nullptr;

    char *at = record->key;
    record->size = size;
    record->names.class_name = copy_text(&at, names->class_name);
    record->names.name = copy_text(&at, names->name);
    record->names.descriptor = copy_text(&at, names->descriptor);
    record->names.file = copy_text(&at, names->file);
    record->names.delegate = copy_text(&at, names->delegate);
    if (n_lines)
        memcpy(at, lines, n_lines * sizeof *lines);
    return record;
}

static uint32_t find(const Record *record, uint64_t hash)
{
    uint32_t site = sonde_index_get(&by_hash, hash);
    const Record *known = (const Record *)sonde_sites[site].names;

    return site && known->size == record->size && !memcmp(known->key, record->key, record->size)
               ? site
               : 0;
}

uint32_t sonde_sites_add(const SondeSiteNames *names, const uint16_t *lines, size_t n_lines)
{
    Record *record = new_record(names, lines, n_lines);
    if (!record)
        return 0;
    uint64_t hash = sonde_hash(record->key, record->size);

    pthread_mutex_lock(&lock);
    uint32_t site = find(record, hash);
    if (!site && limit + n_lines < SONDE_MAX_SITES) {
        site = limit;
        sonde_sites[site] = (SondeSite){.names = &record->names, .n_lines = n_lines};
        for (size_t i = 1; i <= n_lines; i++)
            sonde_sites[site + i] = (SondeSite){&record->names, .line = lines[i - 1], .nth = i};
        sonde_index_put(&by_hash, hash, site);
        limit = site + n_lines + 1;
        record = nullptr;
    }
    pthread_mutex_unlock(&lock);

    free(record);
    return site;
}

uint32_t sonde_sites_limit(void)
{
    return limit;
}

uint32_t sonde_site_method(const SondeSiteNames *names)
{
    char class_name[1024];

    sonde_class_name(names->class_name, class_name, sizeof class_name);
    return sonde_dictionary_method(sonde_recorder_dictionary(), class_name, names->name,
                                   names->descriptor, names->file);
}

uint32_t sonde_site_frame(uint32_t site)
{
    SondeSite *entry = &sonde_sites[site];

    if (!entry->frame)
        entry->frame =
            sonde_dictionary_frame(sonde_recorder_dictionary(), sonde_site_method(entry->names),
                                   entry->line, SONDE_FRAME_JAVA);
    return entry->frame;
}
