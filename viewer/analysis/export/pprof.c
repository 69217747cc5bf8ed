/* pprof.c: the gzipped profile.proto of Google's pprof. A site is both a function and a location.
 */
#include <zlib.h>

#include "export/sampled.h"
#include "export/wire.h"

#define FLUSH_BYTES (256 << 10)

// clang-format off
enum { SAMPLE_TYPE = 1, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING_TABLE, TIME_NANOS = 9,
       DURATION_NANOS };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_FILES,
       MAPPING_HAS_LINES };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYSTEM_NAME, FUNCTION_FILE };
// clang-format on

typedef struct {
    const SondeStacks *stacks;
    GString *pending, *message, *list;
    SondeWireStrings *strings;
    z_stream gzip;
    FILE *out;
} Writer;

static void compress_pending(Writer *writer, int flush)
{
    Bytef buffer[16384];

    writer->gzip.next_in = (Bytef *)writer->pending->str;
    writer->gzip.avail_in = writer->pending->len;
    do {
        writer->gzip.next_out = buffer;
        writer->gzip.avail_out = sizeof buffer;
        deflate(&writer->gzip, flush);
        fwrite(buffer, 1, sizeof buffer - writer->gzip.avail_out, writer->out);
    } while (writer->gzip.avail_out == 0);
    g_string_truncate(writer->pending, 0);
}

static void write_texts(Writer *writer, GString *out, int field, const char *first,
                        const char *second)
{
    uint64_t index = sonde_wire_string(writer->strings, first);
    sonde_wire_pair(out, field, index, sonde_wire_string(writer->strings, second));
}

/* The mapping tells pprof that there is nothing left to symbolize. */
static void write_header(Writer *writer, SondeRange dates)
{
    SondeValueType types[] = {sonde_export_count_type(writer->stacks),
                              sonde_export_weight_type(writer->stacks)};

    for (int i = 0; i < 1 + sonde_export_has_weight(writer->stacks); i++)
        write_texts(writer, writer->pending, SAMPLE_TYPE, types[i].type, types[i].unit);
    sonde_wire_number(writer->pending, TIME_NANOS, dates.begin_ns);
    sonde_wire_number(writer->pending, DURATION_NANOS, sonde_sum(dates.end_ns, -dates.begin_ns));

    sonde_wire_number(writer->message, MAPPING_ID, 1);
    sonde_wire_number(writer->message, MAPPING_FILE, sonde_wire_string(writer->strings, "java"));
    for (int field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_LINES; field++)
        sonde_wire_number(writer->message, field, true);
    sonde_wire_nest(writer->pending, MAPPING, writer->message);
}

/* Without a system name, pprof leaves the name as it is, "<init>" and all. */
static void write_site(Writer *writer, uint32_t id)
{
    const SondeSite *site = &writer->stacks->sites[id];

    sonde_wire_number(writer->message, FUNCTION_ID, id);
    sonde_wire_number(writer->message, FUNCTION_NAME,
                      sonde_wire_string(writer->strings, site->name));
    sonde_wire_number(writer->message, FUNCTION_FILE,
                      sonde_wire_string(writer->strings, site->file));
    sonde_wire_nest(writer->pending, FUNCTION, writer->message);

    sonde_wire_number(writer->message, LOCATION_ID, id);
    sonde_wire_number(writer->message, LOCATION_MAPPING, 1);
    sonde_wire_pair(writer->message, LOCATION_LINE, id, site->line);
    sonde_wire_nest(writer->pending, LOCATION, writer->message);
}

static void write_sample(Writer *writer, const SondeDictionary *dictionary,
                         const SondeExportSum *sum)
{
    const SondeCallNode *nodes = writer->stacks->tree.nodes;

    for (uint32_t id = sum->node; id; id = nodes[id].parent)
        sonde_wire_varint(writer->list, nodes[id].site);
    sonde_wire_nest(writer->message, SAMPLE_LOCATIONS, writer->list);

    sonde_wire_varint(writer->list, sum->cost.count);
    if (sonde_export_has_weight(writer->stacks))
        sonde_wire_varint(writer->list, sum->cost.weight);
    sonde_wire_nest(writer->message, SAMPLE_VALUES, writer->list);

    if (sum->thread)
        write_texts(writer, writer->message, SAMPLE_LABEL, "thread",
                    sonde_thread_name(dictionary, sum->thread));
    if (sum->label)
        write_texts(writer, writer->message, SAMPLE_LABEL, sonde_export_label_key(writer->stacks),
                    dictionary->strings.items[sum->label]);
    sonde_wire_nest(writer->pending, SAMPLE, writer->message);
}

static gboolean write_pprof(SondeProfile *profile, const SondeQuery *query, FILE *out,
                            GCancellable *cancel, GError **error)
{
    g_autoptr(SondeStacks) stacks = sonde_export_stacks(profile, query, true, cancel, error);
    if (!stacks)
        return FALSE;

    g_autoptr(GArray) sums = sonde_export_sums(stacks, profile);
    g_autoptr(GString) pending = g_string_new(nullptr);
    g_autoptr(GString) message = g_string_new(nullptr);
    g_autoptr(GString) list = g_string_new(nullptr);
    g_auto(SondeWireStrings) strings = sonde_wire_strings(pending, STRING_TABLE);
    Writer writer = {stacks, pending, message, list, &strings, .out = out};

    if (deflateInit2(&writer.gzip, 4, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK)
        g_error("Out of memory");
    write_header(&writer, sonde_export_dates(profile, query));
    for (uint32_t id = 1; id < stacks->n_sites; id++)
        write_site(&writer, id);
    for (unsigned i = 0; i < sums->len && !g_cancellable_is_cancelled(cancel); i++) {
        write_sample(&writer, sonde_profile_dictionary(profile),
                     &g_array_index(sums, SondeExportSum, i));
        if (pending->len > FLUSH_BYTES)
            compress_pending(&writer, Z_NO_FLUSH);
    }
    compress_pending(&writer, Z_FINISH);
    deflateEnd(&writer.gzip);
    return TRUE;
}

const SondeExporter sonde_pprof_exporter = {
    .name = "pprof",
    .ending = ".pb.gz",
    .help = "pprof, for go tool pprof and profile stores",
    .binary = true,
    .write = write_pprof,
};
