#include "trace/coverage.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sonde/index.h>
#include <sonde/text.h>

#include "recorder.h"

#define MAX_LISTED 5000
#define MAX_REASONS 64

static const char *const part_names[SONDE_N_SKIPPED_PARTS] = {"class", "method", "lines", "line"};

typedef struct {
    SondeSkippedPart part;
    const char *reason;
    size_t n;
} Tally;

static struct {
    pthread_mutex_t lock;
    SondeIndex classes, methods, skips; /* sets of hashes */
    SONDE_ARRAY(SondeSkip) listed;      /* these own their names */
    Tally tallies[MAX_REASONS];
    size_t n_tallies;
    bool list_changed;
} coverage = {PTHREAD_MUTEX_INITIALIZER};

static uint64_t mix(uint64_t hash, const char *text)
{
    return hash * 31 + (text ? sonde_hash(text, strlen(text)) : 0);
}

static uint64_t hash_names(const SondeSiteNames *names)
{
    return mix(mix(mix(0, names->class_name), names->name), names->descriptor);
}

/* Returns whether it is new. */
static bool remember(SondeIndex *set, uint64_t hash)
{
    return set->n < SONDE_MAX_SITES && !sonde_index_get(set, hash) && sonde_index_put(set, hash, 1);
}

void sonde_coverage_add(const SondeSiteNames *method)
{
    pthread_mutex_lock(&coverage.lock);
    remember(&coverage.classes, mix(0, method->class_name));
    remember(&coverage.methods, hash_names(method));
    pthread_mutex_unlock(&coverage.lock);
}

static void tally(const SondeSkip *skip)
{
    for (size_t i = 0; i < MAX_REASONS; i++) {
        Tally *each = &coverage.tallies[i];
        if (i == coverage.n_tallies)
            coverage.tallies[coverage.n_tallies++] = (Tally){skip->part, skip->reason};
        if (each->part == skip->part && each->reason == skip->reason) {
            each->n++;
            return;
        }
    }
}

static void free_names(const SondeSiteNames *names)
{
    free((char *)names->class_name);
    free((char *)names->name);
    free((char *)names->descriptor);
    free((char *)names->file);
}

static char *copy_text(const char *text)
{
    return text ? strdup(text) : nullptr;
}

static void list(SondeSkip skip)
{
    const SondeSiteNames *names = &skip.names;

    skip.names = (SondeSiteNames){copy_text(names->class_name), copy_text(names->name),
                                  copy_text(names->descriptor), copy_text(names->file)};
    if (!skip.names.class_name || !SONDE_PUSH(coverage.listed, skip))
        free_names(&skip.names);
    coverage.list_changed = true;
}

void sonde_coverage_skip(const SondeSkip *skip)
{
    uint64_t hash = mix(hash_names(&skip->names), skip->reason) + skip->first_line;

    pthread_mutex_lock(&coverage.lock);
    if (remember(&coverage.skips, hash)) {
        tally(skip);
        if (coverage.listed.n < MAX_LISTED)
            list(*skip);
    }
    pthread_mutex_unlock(&coverage.lock);
}

void sonde_coverage_clear(void)
{
    pthread_mutex_lock(&coverage.lock);
    sonde_index_clear(&coverage.classes);
    sonde_index_clear(&coverage.methods);
    sonde_index_clear(&coverage.skips);
    while (coverage.listed.n)
        free_names(&coverage.listed.items[--coverage.listed.n].names);
    coverage.n_tallies = 0;
    coverage.list_changed = true;
    pthread_mutex_unlock(&coverage.lock);
}

void sonde_coverage_repeat(void)
{
    pthread_mutex_lock(&coverage.lock);
    coverage.list_changed = true;
    pthread_mutex_unlock(&coverage.lock);
}

static void publish_list(void)
{
    static const SondeField fields[] = {
        {"part", SONDE_FIELD_STRING},      {"class", SONDE_FIELD_STRING},
        {"method", SONDE_FIELD_METHOD},    {"first_line", SONDE_FIELD_NUMBER},
        {"last_line", SONDE_FIELD_NUMBER}, {"reason", SONDE_FIELD_STRING},
    };
    static const SondeEventType type = {"skipped", SONDE_KEEP_LATEST, fields, SONDE_COUNT(fields)};
    SondeDictionary *dictionary = sonde_recorder_dictionary();
    char name[1024];

    if (!coverage.listed.n)
        sonde_recorder_event(&type, nullptr);
    for (size_t i = 0; i < coverage.listed.n; i++) {
        const SondeSkip *skip = &coverage.listed.items[i];
        sonde_class_name(skip->names.class_name, name, sizeof name);
        sonde_recorder_event(&type, (int64_t[]){
                                        sonde_dictionary_string(dictionary, part_names[skip->part]),
                                        sonde_dictionary_string(dictionary, name),
                                        skip->names.name ? sonde_site_method(&skip->names) : 0,
                                        skip->first_line ? skip->first_line : SONDE_UNKNOWN,
                                        skip->last_line ? skip->last_line : SONDE_UNKNOWN,
                                        sonde_dictionary_string(dictionary, skip->reason),
                                    });
    }
}

static void publish_tallies(void)
{
    static const char *const nouns[SONDE_N_SKIPPED_PARTS][2] = {
        {"class", "classes"},
        {"method", "methods"},
        {"method's lines", "methods' lines"},
        {"line", "lines"},
    };
    char text[4096] = "nothing";
    size_t used = 0;

    for (size_t i = 0; i < coverage.n_tallies && used < sizeof text; i++) {
        const Tally *each = &coverage.tallies[i];
        used += snprintf(text + used, sizeof text - used, "%s%zu %s (%s)", i ? "; " : "", each->n,
                         nouns[each->part][each->n > 1], each->reason);
    }
    sonde_recorder_property("skipped", "%s", text);
}

void sonde_coverage_publish(void)
{
    pthread_mutex_lock(&coverage.lock);
    sonde_recorder_property("instrumented_classes", "%zu", coverage.classes.n);
    sonde_recorder_property("instrumented_methods", "%zu", coverage.methods.n);
    publish_tallies();
    if (coverage.list_changed)
        publish_list();
    coverage.list_changed = false;
    pthread_mutex_unlock(&coverage.lock);
}
