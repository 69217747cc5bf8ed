/* save.c: writes what a profile holds as a snapshot, for when its agent can no longer. */
#include <errno.h>

#include <sonde/output.h>

#include "events.h"
#include "profile-private.h"

enum {
    FLUSH_VALUES = 200000
};

typedef struct {
    SondeEncoder *encoder;
    int fd, err;
} Writer;

static void flush(Writer *writer, SondeRange span)
{
    SondeBlock *block =
        sonde_encoder_flush(writer->encoder, &(SondeFlushInfo){span.begin_ns, span.end_ns});

    if (!writer->err)
        writer->err = block ? sonde_write_all(writer->fd, block->bytes, block->size) : -ENOMEM;
    sonde_block_unref(block);
}

static void flush_if_full(Writer *writer)
{
    if (sonde_encoder_pending(writer->encoder) > FLUSH_VALUES)
        flush(writer, (SondeRange){});
}

static void write_samples(Writer *writer, SondeMeasure measure, const GArray *samples)
{
    size_t n_totals = sonde_samples_count_totals(samples);

    for (size_t i = 0; i < samples->len; i++) {
        sonde_encoder_sample(writer->encoder, measure, &g_array_index(samples, SondeSample, i));
        if (i + 1 == n_totals)
            flush(writer, (SondeRange){});
        flush_if_full(writer);
    }
}

static void write_events(void *name, void *events, void *data)
{
    Writer *writer = data;
    SondeEventRows rows;

    sonde_events_describe(events, name, &rows);
    sonde_encoder_event(writer->encoder, &rows.type, nullptr);
    for (size_t row = 0; row < sonde_events_count(events); row++) {
        int64_t values[SONDE_MAX_FIELDS];

        for (size_t i = 0; i < rows.type.n_fields; i++)
            values[i] = rows.columns[i][row];
        sonde_encoder_event(writer->encoder, &rows.type, values);
        if (rows.type.retention != SONDE_KEEP_LATEST)
            flush_if_full(writer);
    }
    flush(writer, (SondeRange){});
}

typedef struct {
    const SondePoint *next, *end;
} Points;

static int64_t earliest(const Points *gauges, size_t n)
{
    int64_t time_ns = INT64_MAX;

    for (size_t i = 0; i < n; i++)
        if (gauges[i].next < gauges[i].end)
            time_ns = MIN(time_ns, gauges[i].next->time_ns);
    return time_ns;
}

/* A point takes its time from its flush. */
static void write_gauges(Writer *writer, SondeProfile *profile)
{
    size_t n, n_points;
    const char *const *names = sonde_profile_gauge_names(profile, &n);
    g_autofree Points *gauges = g_new(Points, n);

    for (size_t i = 0; i < n; i++) {
        gauges[i].next = sonde_profile_gauge(profile, names[i], &n_points);
        gauges[i].end = gauges[i].next + n_points;
    }
    for (int64_t time_ns; (time_ns = earliest(gauges, n)) != INT64_MAX;) {
        for (size_t i = 0; i < n; i++)
            if (gauges[i].next < gauges[i].end && gauges[i].next->time_ns == time_ns)
                sonde_encoder_gauge(writer->encoder, names[i], gauges[i].next++->value);
        flush(writer, (SondeRange){time_ns, time_ns});
    }
}

static int write_profile(SondeProfile *profile, int fd)
{
    Writer writer = {sonde_encoder_new(profile->dictionary, false), fd};
    size_t n;

    if (!writer.encoder)
        return -ENOMEM;

    const SondeProperty *properties = sonde_profile_properties(profile, &n);
    for (size_t i = 0; i < n; i++)
        sonde_encoder_property(writer.encoder, properties[i].key, properties[i].value);
    for (int i = 0; i < SONDE_N_MEASURES; i++)
        write_samples(&writer, i, profile->samples[i]);
    flush(&writer, profile->span);
    g_hash_table_foreach(profile->events, write_events, &writer);
    write_gauges(&writer, profile);
    sonde_encoder_free(writer.encoder);
    return writer.err;
}

gboolean sonde_profile_save(SondeProfile *profile, const char *path, const char *name,
                            GError **error)
{
    g_autoptr(SondeOutput) output = sonde_output_open(path, false, error);
    if (!output)
        return FALSE;

    int fd = sonde_output_fd(output), err = sonde_file_write_header(fd);
    sonde_profile_lock(profile);
    err = err ? err : write_profile(profile, fd);
    sonde_profile_unlock(profile);
    err = err ? err : sonde_file_write_label(fd, "performance", name);
    return sonde_output_check(output, err, error) && sonde_output_commit(output, error);
}
