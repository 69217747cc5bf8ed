/* otlp.c: an ExportProfilesServiceRequest of OpenTelemetry's profiles, v1development.
 * The first entry of each of its tables is an empty one, which stands for none. */
#include "export/sampled.h"
#include "export/wire.h"
#include "stacks/builder.h"

// clang-format off
enum { REQUEST_RESOURCE_PROFILES = 1, REQUEST_DICTIONARY };
enum { MAPPINGS = 1, LOCATIONS, FUNCTIONS, LINKS, STRINGS, ATTRIBUTES, STACKS };
enum { RESOURCE = 1, SCOPE_PROFILES, RESOURCE_ATTRIBUTES = 1 };
enum { SCOPE = 1, PROFILES, SCOPE_NAME = 1, SCOPE_VERSION };
enum { SAMPLE_TYPE = 1, SAMPLES, TIME_UNIX_NANO, DURATION_NANO, PROFILE_ID = 7 };
enum { SAMPLE_STACK = 1, SAMPLE_ATTRIBUTES, SAMPLE_VALUES = 4 };
enum { FUNCTION_NAME = 1, FUNCTION_FILE = 3, LOCATION_LINES = 3, STACK_LOCATIONS = 1 };
enum { KEY = 1, VALUE, STRING_VALUE = 1, INT_VALUE = 3 };
// clang-format on

typedef struct {
    const SondeStacks *stacks;
    const SondeDictionary *names;
    GString *dictionary, *message, *list;
    SondeWireStrings *strings;
    SondeIndex stack_places, attribute_places;
} Writer;

static void write_text(GString *out, int field, const char *text)
{
    sonde_wire_bytes(out, field, text, strlen(text));
}

static void write_sites(Writer *writer)
{
    for (uint32_t id = 1; id < writer->stacks->n_sites; id++) {
        const SondeSite *site = &writer->stacks->sites[id];
        sonde_wire_number(writer->message, FUNCTION_NAME,
                          sonde_wire_string(writer->strings, site->name));
        sonde_wire_number(writer->message, FUNCTION_FILE,
                          sonde_wire_string(writer->strings, site->file));
        sonde_wire_nest(writer->dictionary, FUNCTIONS, writer->message);
        sonde_wire_pair(writer->message, LOCATION_LINES, id, site->line);
        sonde_wire_nest(writer->dictionary, LOCATIONS, writer->message);
    }
}

static uint32_t stack_index(Writer *writer, uint32_t node)
{
    const SondeCallNode *nodes = writer->stacks->tree.nodes;

    if (!sonde_index_get(&writer->stack_places, node)) {
        for (uint32_t id = node; id; id = nodes[id].parent)
            sonde_wire_varint(writer->list, nodes[id].site);
        sonde_wire_nest(writer->message, STACK_LOCATIONS, writer->list);
        sonde_wire_nest(writer->dictionary, STACKS, writer->message);
        sonde_index_set(&writer->stack_places, node, writer->stack_places.n + 1);
    }
    return sonde_index_get(&writer->stack_places, node);
}

/* Texts of the dictionary are interned, so their addresses tell them apart. */
static uint32_t attribute_index(Writer *writer, const char *name, const char *value)
{
    uint64_t name_index = sonde_wire_string(writer->strings, name);
    uint64_t key = name_index << 48 ^ (uintptr_t)value;

    if (!sonde_index_get(&writer->attribute_places, key)) {
        sonde_wire_number(writer->message, KEY, name_index);
        write_text(writer->list, STRING_VALUE, value);
        sonde_wire_nest(writer->message, VALUE, writer->list);
        sonde_wire_nest(writer->dictionary, ATTRIBUTES, writer->message);
        sonde_index_set(&writer->attribute_places, key, writer->attribute_places.n + 1);
    }
    return sonde_index_get(&writer->attribute_places, key);
}

static void write_sample(Writer *writer, GString *out, const SondeExportSum *sum)
{
    uint32_t stack = stack_index(writer, sum->node);
    uint32_t thread =
        attribute_index(writer, "thread.name", sonde_thread_name(writer->names, sum->thread));
    uint32_t label = sum->label ? attribute_index(writer, sonde_export_label_key(writer->stacks),
                                                  writer->names->strings.items[sum->label])
                                : 0;

    sonde_wire_number(writer->message, SAMPLE_STACK, stack);
    sonde_wire_varint(writer->list, thread);
    if (label)
        sonde_wire_varint(writer->list, label);
    sonde_wire_nest(writer->message, SAMPLE_ATTRIBUTES, writer->list);
    sonde_wire_varint(writer->list,
                      sonde_export_has_weight(writer->stacks) ? sum->cost.weight : sum->cost.count);
    sonde_wire_nest(writer->message, SAMPLE_VALUES, writer->list);
    sonde_wire_nest(out, SAMPLES, writer->message);
}

static void write_scope(Writer *writer, GString *out, SondeProfile *profile, SondeRange dates)
{
    g_autoptr(GArray) sums = sonde_export_sums(writer->stacks, profile);
    g_autoptr(GString) scope = g_string_new(nullptr);
    g_autoptr(GString) body = g_string_new(nullptr);
    SondeValueType type = sonde_export_weight_type(writer->stacks);
    uint64_t type_index = sonde_wire_string(writer->strings, type.type);
    uint32_t id[] = {g_random_int() | 1, g_random_int(), g_random_int(), g_random_int()};

    write_text(body, SCOPE_NAME, "sonde");
    write_text(body, SCOPE_VERSION, SONDE_VERSION);
    sonde_wire_nest(scope, SCOPE, body);

    sonde_wire_pair(body, SAMPLE_TYPE, type_index, sonde_wire_string(writer->strings, type.unit));
    for (unsigned i = 0; i < sums->len; i++)
        write_sample(writer, body, &g_array_index(sums, SondeExportSum, i));
    sonde_wire_fixed64(body, TIME_UNIX_NANO, dates.begin_ns);
    sonde_wire_number(body, DURATION_NANO, sonde_sum(dates.end_ns, -dates.begin_ns));
    sonde_wire_bytes(body, PROFILE_ID, id, sizeof id);
    sonde_wire_nest(scope, PROFILES, body);
    sonde_wire_nest(out, SCOPE_PROFILES, scope);
}

static void write_resource(Writer *writer, GString *out, SondeProfile *profile, const char *service)
{
    const char *attributes[][2] = {
        {"service.name", service ? service : sonde_export_title(profile)},
        {"host.name", sonde_profile_property(profile, "host")},
        {"process.pid", sonde_profile_property(profile, "pid")},
    };
    g_autoptr(GString) resource = g_string_new(nullptr);

    for (size_t i = 0; i < G_N_ELEMENTS(attributes); i++) {
        const char *key = attributes[i][0], *value = attributes[i][1];
        if (!value)
            continue;
        write_text(writer->message, KEY, key);
        if (g_str_has_suffix(key, "pid"))
            sonde_wire_number(writer->list, INT_VALUE, g_ascii_strtoull(value, nullptr, 10));
        else
            write_text(writer->list, STRING_VALUE, value);
        sonde_wire_nest(writer->message, VALUE, writer->list);
        sonde_wire_nest(resource, RESOURCE_ATTRIBUTES, writer->message);
    }
    sonde_wire_nest(out, RESOURCE, resource);
}

static gboolean write_otlp(SondeProfile *profile, const SondeQuery *query, FILE *out,
                           GCancellable *cancel, GError **error)
{
    g_autoptr(SondeStacks) stacks = sonde_export_stacks(profile, query, true, cancel, error);
    if (!stacks)
        return FALSE;

    g_autoptr(GString) request = g_string_new(nullptr);
    g_autoptr(GString) profiles = g_string_new(nullptr);
    g_autoptr(GString) dictionary = g_string_new(nullptr);
    g_autoptr(GString) message = g_string_new(nullptr);
    g_autoptr(GString) list = g_string_new(nullptr);
    g_auto(SondeWireStrings) strings = sonde_wire_strings(dictionary, STRINGS);
    Writer writer = {stacks,  sonde_profile_dictionary(profile), dictionary, message, list,
                     &strings};

    for (int table = MAPPINGS; table <= STACKS; table++)
        if (table != STRINGS)
            write_text(dictionary, table, "");
    write_sites(&writer);
    write_resource(&writer, profiles, profile, sonde_query_get(query, "service"));
    write_scope(&writer, profiles, profile, sonde_export_dates(profile, query));
    sonde_wire_nest(request, REQUEST_RESOURCE_PROFILES, profiles);
    sonde_wire_nest(request, REQUEST_DICTIONARY, dictionary);
    fwrite(request->str, 1, request->len, out);

    sonde_index_clear(&writer.stack_places);
    sonde_index_clear(&writer.attribute_places);
    return TRUE;
}

const SondeExporter sonde_otlp_exporter = {
    .name = "otlp",
    .ending = ".otlp",
    .help = "An OpenTelemetry request",
    .binary = true,
    .write = write_otlp,
};
