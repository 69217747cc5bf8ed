#include <sonde/profile.h>

#include <errno.h>
#include <sonde/table.h>

#include "events.h"
#include "profile-private.h"

typedef struct {
    const char *name;
    void *data;
    GDestroyNotify destroy;
} Attachment;

void sonde_progress_report(const SondeProgress *progress, const char *stage, uint64_t done,
                           uint64_t total)
{
    if (progress && progress->report)
        progress->report(progress->data, stage, done, total);
}

static char *keep(SondeProfile *profile, const char *text)
{
    return g_string_chunk_insert_const(profile->texts, text);
}

void sonde_profile_cover(SondeProfile *profile, SondeRange span)
{
    if (span.end_ns <= span.begin_ns)
        return;
    if (profile->span.end_ns > profile->span.begin_ns)
        span = (SondeRange){MIN(span.begin_ns, profile->span.begin_ns),
                            MAX(span.end_ns, profile->span.end_ns)};
    profile->span = span;
}

void sonde_profile_add_samples(SondeProfile *profile, SondeMeasure measure,
                               const SondeSample *samples, size_t n)
{
    g_array_append_vals(profile->samples[measure], samples, n);
}

static SondeEvents *events_of(SondeProfile *profile, const SondeEventType *type)
{
    SondeEvents *events = g_hash_table_lookup(profile->events, type->name);
    if (!events) {
        events = sonde_events_new(type->retention);
        g_hash_table_insert(profile->events, keep(profile, type->name), events);
    }
    return events;
}

void sonde_profile_add_event(SondeProfile *profile, const SondeEventType *type,
                             const int64_t *values)
{
    int64_t *columns[SONDE_MAX_FIELDS];

    for (size_t i = 0; i < type->n_fields; i++)
        columns[i] = (int64_t *)&values[i];
    sonde_events_append(events_of(profile, type), type, columns, 1);
}

void sonde_profile_add_gauge(SondeProfile *profile, const char *name, int64_t time_ns,
                             int64_t value)
{
    GArray *points = g_hash_table_lookup(profile->gauges, name);
    if (!points) {
        points = g_array_new(FALSE, FALSE, sizeof(SondePoint));
        g_hash_table_insert(profile->gauges, keep(profile, name), points);
        g_ptr_array_add(profile->gauge_names, keep(profile, name));
    }

    unsigned at = points->len;
    while (at > 0 && g_array_index(points, SondePoint, at - 1).time_ns > time_ns)
        at--;
    g_array_insert_vals(points, at, &(SondePoint){time_ns, value}, 1);
}

static void index_properties(SondeProfile *profile, unsigned from)
{
    for (unsigned i = from; i < profile->properties->len; i++)
        g_hash_table_insert(profile->property_places,
                            (char *)g_array_index(profile->properties, SondeProperty, i).key,
                            GUINT_TO_POINTER(i + 1));
}

void sonde_profile_put_property(void *data, const char *key, const char *value)
{
    SondeProfile *profile = data;
    unsigned place = GPOINTER_TO_UINT(g_hash_table_lookup(profile->property_places, key));

    profile->n_changes++;
    if (place && *value) {
        g_array_index(profile->properties, SondeProperty, place - 1).value = keep(profile, value);
    } else if (place) {
        g_hash_table_remove(profile->property_places, key);
        g_array_remove_index(profile->properties, place - 1);
        index_properties(profile, place - 1);
    } else if (*value) {
        SondeProperty property = {keep(profile, key), keep(profile, value)};
        g_array_append_val(profile->properties, property);
        index_properties(profile, profile->properties->len - 1);
    }
}

static gboolean is_statistic(void *name, void *events, void *unused)
{
    return sonde_events_retention(events) != SONDE_KEEP_HOUR;
}

static void on_flush(void *data, const SondeFlushInfo *info)
{
    SondeProfile *profile = data;

    if (info->discard != SONDE_DISCARD_NOTHING) {
        for (int i = 0; i < SONDE_N_MEASURES; i++)
            g_array_set_size(profile->samples[i], 0);
        g_hash_table_foreach_remove(profile->events, is_statistic, nullptr);
    }
    if (info->discard == SONDE_DISCARD_EVERYTHING) {
        g_hash_table_remove_all(profile->events);
        g_hash_table_remove_all(profile->gauges);
        g_hash_table_remove_all(profile->property_places);
        g_ptr_array_set_size(profile->gauge_names, 0);
        g_array_set_size(profile->properties, 0);
        profile->span = (SondeRange){};
        profile->sequence = 0;
    }
    profile->sequence = MAX(profile->sequence, info->sequence);
    sonde_profile_cover(profile, (SondeRange){info->begin_ns, info->end_ns});
}

/* The default measure is the first that has samples, so later ones are of no use once it has. */
static bool is_wanted(const SondeProfile *profile, SondeMeasure measure)
{
    if (profile->only_measure >= 0)
        return (int)measure == profile->only_measure;
    for (SondeMeasure earlier = 0; earlier < measure; earlier++)
        if (profile->samples[earlier]->len)
            return false;
    return true;
}

static void on_samples(void *data, SondeMeasure measure, const SondeSample *samples, size_t n)
{
    SondeProfile *profile = data;

    /* Traced samples also tell which lines have probes. */
    if (!profile->only_samples || measure == SONDE_MEASURE_TRACED || is_wanted(profile, measure))
        sonde_profile_add_samples(profile, measure, samples, n);
}

static void on_events(void *data, const SondeEventType *type, int64_t *const *columns,
                      size_t n_rows)
{
    SondeProfile *profile = data;

    if (type->retention == SONDE_KEEP_LATEST)
        g_hash_table_remove(profile->events, type->name);
    sonde_events_append(events_of(profile, type), type, columns, n_rows);
}

static void on_gauge(void *profile, const char *name, int64_t time_ns, int64_t value)
{
    sonde_profile_add_gauge(profile, name, time_ns, value);
}

static void clear_attachment(void *data)
{
    const Attachment *attachment = data;

    if (attachment->destroy)
        attachment->destroy(attachment->data);
}

SondeProfile *sonde_profile_new(void)
{
    static const SondeDecoderSink sink = {on_flush, on_samples, on_events, on_gauge,
                                          sonde_profile_put_property};
    SondeProfile *profile = g_atomic_rc_box_new0(SondeProfile);

    g_rw_lock_init(&profile->lock);
    profile->dictionary = sonde_dictionary_new(nullptr);
    profile->decoder = sonde_decoder_new(profile->dictionary, &sink, profile);
    if (!profile->dictionary || !profile->decoder)
        g_error("Out of memory");
    profile->texts = g_string_chunk_new(4096);
    for (int i = 0; i < SONDE_N_MEASURES; i++)
        profile->samples[i] = g_array_new(FALSE, FALSE, sizeof(SondeSample));
    profile->events =
        g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, (GDestroyNotify)sonde_events_free);
    profile->gauges =
        g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, (GDestroyNotify)g_array_unref);
    profile->gauge_names = g_ptr_array_new();
    profile->notes = g_ptr_array_new();
    profile->properties = g_array_new(FALSE, FALSE, sizeof(SondeProperty));
    profile->property_places = g_hash_table_new(g_str_hash, g_str_equal);
    profile->blocks = g_array_new(FALSE, FALSE, sizeof(SondeBlockView));
    profile->block_copies = g_ptr_array_new_with_free_func((GDestroyNotify)sonde_block_unref);
    profile->attachments = g_array_new(FALSE, FALSE, sizeof(Attachment));
    g_array_set_clear_func(profile->attachments, clear_attachment);
    return profile;
}

static void destroy(void *data)
{
    SondeProfile *profile = data;

    g_array_unref(profile->attachments);
    sonde_decoder_free(profile->decoder);
    sonde_dictionary_free(profile->dictionary);
    for (int i = 0; i < SONDE_N_MEASURES; i++)
        g_array_unref(profile->samples[i]);
    g_hash_table_unref(profile->events);
    g_hash_table_unref(profile->gauges);
    g_hash_table_unref(profile->property_places);
    g_ptr_array_unref(profile->gauge_names);
    g_ptr_array_unref(profile->notes);
    g_ptr_array_unref(profile->block_copies);
    g_array_unref(profile->properties);
    g_array_unref(profile->blocks);
    g_string_chunk_free(profile->texts);
    g_rw_lock_clear(&profile->lock);
}

SondeProfile *sonde_profile_ref(SondeProfile *profile)
{
    return g_atomic_rc_box_acquire(profile);
}

void sonde_profile_unref(SondeProfile *profile)
{
    if (profile)
        g_atomic_rc_box_release_full(profile, destroy);
}

void sonde_profile_lock(SondeProfile *profile)
{
    g_rw_lock_reader_lock(&profile->lock);
}

void sonde_profile_unlock(SondeProfile *profile)
{
    g_rw_lock_reader_unlock(&profile->lock);
}

void sonde_profile_end_change(SondeProfile *profile)
{
    g_atomic_int_inc(&profile->revision);
    g_rw_lock_writer_unlock(&profile->lock);
}

static void keep_copy(SondeProfile *profile, const SondeBlockView *block)
{
    SondeBlock *copy = sonde_block_copy(block);
    if (!copy)
        g_error("Out of memory");

    SondeBlockView view = sonde_block_view(copy);
    g_ptr_array_add(profile->block_copies, copy);
    g_array_append_val(profile->blocks, view);
}

gboolean sonde_profile_feed(SondeProfile *profile, const SondeBlockView *block, GError **error)
{
    int err = 0;

    g_rw_lock_writer_lock(&profile->lock);
    if (block->kind == SONDE_BLOCK_FLUSH)
        err = sonde_decoder_feed(profile->decoder, block);
    else
        keep_copy(profile, block);
    sonde_profile_end_change(profile);

    if (err)
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                            err == -ENOMEM ? "Out of memory." : "Part of the data is damaged.");
    return !err;
}

static void keep_last_point(void *name, void *points, void *unused)
{
    g_array_remove_range(points, 0, ((GArray *)points)->len - 1);
}

void sonde_profile_forget(SondeProfile *profile)
{
    g_rw_lock_writer_lock(&profile->lock);
    for (int i = 0; i < SONDE_N_MEASURES; i++)
        g_array_set_size(profile->samples[i], 0);
    g_hash_table_remove_all(profile->events);
    g_hash_table_foreach(profile->gauges, keep_last_point, nullptr);
    profile->span.begin_ns = profile->span.end_ns;
    sonde_profile_end_change(profile);
}

void sonde_profile_set_property(SondeProfile *profile, const char *key, const char *value)
{
    g_rw_lock_writer_lock(&profile->lock);
    sonde_profile_put_property(profile, key, value ? value : "");
    sonde_profile_end_change(profile);
}

void sonde_profile_add_note(SondeProfile *profile, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_rw_lock_writer_lock(&profile->lock);
    if (!g_ptr_array_find(profile->notes, keep(profile, note), nullptr))
        g_ptr_array_add(profile->notes, keep(profile, note));
    sonde_profile_end_change(profile);
}

static void *find_attachment(const SondeProfile *profile, const char *name)
{
    for (unsigned i = 0; i < profile->attachments->len; i++) {
        const Attachment *attachment = &g_array_index(profile->attachments, Attachment, i);
        if (g_str_equal(attachment->name, name))
            return attachment->data;
    }
    return nullptr;
}

void *sonde_profile_attach(SondeProfile *profile, const char *name, void *data,
                           GDestroyNotify destroy_data)
{
    SONDE_HOLD(&profile->attachment_lock);
    void *first = find_attachment(profile, name);

    if (!first)
        g_array_append_vals(profile->attachments, &(Attachment){name, data, destroy_data}, 1);
    else if (destroy_data)
        destroy_data(data);
    return first ? first : data;
}

void *sonde_profile_attachment(SondeProfile *profile, const char *name)
{
    SONDE_HOLD(&profile->attachment_lock);
    return find_attachment(profile, name);
}

unsigned sonde_profile_revision(SondeProfile *profile)
{
    return g_atomic_int_get(&profile->revision);
}

uint64_t sonde_profile_sequence(SondeProfile *profile)
{
    return profile->sequence;
}

const SondeDictionary *sonde_profile_dictionary(SondeProfile *profile)
{
    return profile->dictionary;
}

SondeDictionary *sonde_profile_edit_dictionary(SondeProfile *profile)
{
    return profile->dictionary;
}

SondeRange sonde_profile_span(SondeProfile *profile)
{
    return profile->span;
}

size_t sonde_samples_count_totals(const GArray *samples)
{
    size_t low = 0, high = samples->len;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (g_array_index(samples, SondeSample, middle).time_ns == SONDE_TIME_FOLDED)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

SondeRange sonde_profile_sampled_span(SondeProfile *profile)
{
    const int64_t slack_ns = 2 * SONDE_SECOND; /* samples are only roughly in order */
    const char *modes = sonde_profile_property(profile, "recording");
    SondeRange span = {INT64_MAX, INT64_MIN};

    for (int i = 0; i < SONDE_N_MEASURES; i++) {
        const SondeSample *samples = (const SondeSample *)profile->samples[i]->data;
        size_t first = sonde_samples_count_totals(profile->samples[i]),
               n = profile->samples[i]->len;

        if (first < n)
            span = (SondeRange){MIN(span.begin_ns, samples[first].time_ns),
                                MAX(span.end_ns, samples[n - 1].time_ns)};
    }
    if (modes && !g_str_equal(modes, "none"))
        span.end_ns = profile->span.end_ns;
    span = (SondeRange){MAX(sonde_sum(span.begin_ns, -slack_ns), profile->span.begin_ns),
                        MIN(sonde_sum(span.end_ns, slack_ns), profile->span.end_ns)};
    return span.begin_ns < span.end_ns ? span : profile->span;
}

static const void *contents(const GArray *array, size_t *n)
{
    *n = array ? array->len : 0;
    return array ? array->data : nullptr;
}

const SondeSample *sonde_profile_samples(SondeProfile *profile, SondeMeasure measure, size_t *n)
{
    return contents(profile->samples[measure], n);
}

const SondePoint *sonde_profile_gauge(SondeProfile *profile, const char *name, size_t *n)
{
    return contents(g_hash_table_lookup(profile->gauges, name), n);
}

const char *const *sonde_profile_gauge_names(SondeProfile *profile, size_t *n)
{
    *n = profile->gauge_names->len;
    return (const char *const *)profile->gauge_names->pdata;
}

const SondeEvents *sonde_profile_events(SondeProfile *profile, const char *type)
{
    return g_hash_table_lookup(profile->events, type);
}

const char *sonde_profile_property(SondeProfile *profile, const char *key)
{
    unsigned place = GPOINTER_TO_UINT(g_hash_table_lookup(profile->property_places, key));
    return place ? g_array_index(profile->properties, SondeProperty, place - 1).value : nullptr;
}

const SondeProperty *sonde_profile_properties(SondeProfile *profile, size_t *n)
{
    return contents(profile->properties, n);
}

const char *const *sonde_profile_notes(SondeProfile *profile, size_t *n)
{
    *n = profile->notes->len;
    return (const char *const *)profile->notes->pdata;
}

const SondeBlockView *sonde_profile_blocks(SondeProfile *profile, size_t *n)
{
    return contents(profile->blocks, n);
}
