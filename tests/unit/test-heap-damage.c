/* Every view of a heap survives a dump or a graph that is damaged at random. */
#include <fcntl.h>
#include <unistd.h>

#include <sonde/graph.h>
#include <sonde/heap.h>

#include "scratch.h"

#define N_ENTRIES 20
#define ROWS_LOOKED_AT 150

enum {
    OBJECT,
    STRING,
    BYTES,
    OBJECTS,
    MAP,
    NODE,
    REFERENCE,
    LOADER,
    THREAD,
    N_CLASSES
};

static uint64_t class_id(int class)
{
    return 0x1000 + 0x88 * class;
}

static void write_classes(SondeGraphWriter *writer)
{
    /* A name that starts with "#" is an int. */
    static const char *const classes[N_CLASSES][5] = {
        {"java/lang/Object"},
        {"java/lang/String", "value", "#coder"},
        {"[B"},
        {"[Ljava/lang/Object;"},
        {"java/util/HashMap", "table", "#size"},
        {"java/util/HashMap$Node", "key", "value", "next"},
        {"java/lang/ref/Reference", "referent"},
        {"java/lang/ClassLoader"},
        {"java/lang/Thread", "name"},
    };

    for (int i = 0; i < N_CLASSES; i++) {
        const char *const *fields = classes[i] + 1;
        sonde_graph_class(writer, &(SondeGraphClass){sonde_graph_text(classes[i][0]), class_id(i),
                                                     i ? class_id(OBJECT) : 0,
                                                     i == NODE ? 0x9000 : 0, .n_statics = 1,
                                                     .n_fields = g_strv_length((char **)fields)});
        sonde_graph_static(writer, sonde_graph_text("MAP"), SONDE_JAVA_OBJECT, 0x9020);
        for (; *fields; fields++)
            sonde_graph_field(writer, sonde_graph_text(*fields + (**fields == '#')),
                              **fields == '#' ? SONDE_JAVA_INT : SONDE_JAVA_OBJECT);
    }
}

static void write_entry(SondeGraphWriter *writer, uint64_t id)
{
    sonde_graph_instance(writer, id, NODE);
    sonde_graph_reference(writer, id + 32);
    sonde_graph_reference(writer, id + 80);
    sonde_graph_reference(writer, 0);
    sonde_graph_instance(writer, id + 32, STRING);
    sonde_graph_reference(writer, id + 56);
    sonde_graph_value(writer, 0, 4);
    sonde_graph_primitive_array(writer, id + 56, BYTES, 5, 5);
    sonde_graph_elements(writer, "equal", 5);
    sonde_graph_instance(writer, id + 80, REFERENCE);
    sonde_graph_reference(writer, id + 104);
    sonde_graph_sized_instance(writer, id + 104, OBJECT, 24, 1);
    sonde_graph_reference(writer, id);
    sonde_graph_allocation(writer, id, 1, 2, 3);
}

static int keep_payload(void *payload, const uint8_t *block, size_t size)
{
    SondeBlockView view;
    g_autofree uint8_t *bytes = nullptr;

    g_assert_cmpint(sonde_block_parse(block, size, &view), ==, 0);
    g_assert_cmpint(sonde_block_expand(&view, &bytes, &size), ==, 0);
    g_byte_array_append(payload, bytes, size);
    return 0;
}

/* One block's payload. */
static GByteArray *make_graph(void)
{
    GByteArray *payload = g_byte_array_new();
    SondeGraphWriter *writer = sonde_graph_writer_new(keep_payload, payload);
    const SondeGraphText text = sonde_graph_text("java/lang/Thread");

    sonde_graph_layout(writer, &(SondeLayout){12, 4, 8, 16});
    write_classes(writer);
    sonde_graph_instance(writer, 0x9000, LOADER);
    sonde_graph_instance(writer, 0x9010, THREAD);
    sonde_graph_reference(writer, 0xa020);
    sonde_graph_instance(writer, 0x9020, MAP);
    sonde_graph_reference(writer, 0x9040);
    sonde_graph_value(writer, N_ENTRIES, 4);
    sonde_graph_array(writer, 0x9040, OBJECTS, N_ENTRIES);
    for (int i = 0; i < N_ENTRIES; i++)
        sonde_graph_reference(writer, 0xa000 + 128 * i);
    for (int i = 0; i < N_ENTRIES; i++)
        write_entry(writer, 0xa000 + 128 * i);
    sonde_graph_trace(writer, 1, 1);
    sonde_graph_frame(writer, &(SondeGraphFrame){text, text, text, text, 7});
    sonde_graph_root(writer, SONDE_ROOT_THREAD, 0x9010, 1, 1);
    sonde_graph_root(writer, SONDE_ROOT_JAVA_LOCAL, 0xa000, 1, 0);
    g_assert_cmpint(sonde_graph_finish(writer), ==, 0);
    sonde_graph_writer_free(writer);
    return payload;
}

static SondeProfile *open_graph(const GByteArray *payload)
{
    SondeProfile *profile = sonde_profile_new();
    SondeBlock *block = sonde_block_new(SONDE_BLOCK_HEAP, payload->data, payload->len, true);
    const SondeBlockView view = sonde_block_view(block);

    g_assert_true(sonde_profile_feed(profile, &view, nullptr));
    sonde_block_unref(block);
    return profile;
}

static SondeProfile *open_hprof(const GByteArray *bytes)
{
    g_autofree char *path = scratch_file("heap.hprof", bytes->data, bytes->len);

    return sonde_profile_load(path, nullptr, nullptr, nullptr);
}

static GByteArray *make_hprof(void)
{
    g_autoptr(GByteArray) graph = make_graph();
    g_autoptr(SondeProfile) profile = open_graph(graph);
    g_autoptr(SondeQuery) query = sonde_query_new();
    g_autofree char *path = scratch_file("export.hprof", "", 0);
    const int fd = open(path, O_WRONLY);
    char *bytes;
    size_t size;

    g_assert_true(sonde_heap_write_hprof(profile, query, fd, nullptr, nullptr));
    close(fd);
    g_assert_true(g_file_get_contents(path, &bytes, &size, nullptr));
    return g_byte_array_new_take((uint8_t *)bytes, size);
}

/* Returns how many views gave rows. */
static unsigned run_views(SondeProfile *profile)
{
    static const char *const runs[][2] = {{"summary"},    {"classes"},
                                          {"packages"},   {"loaders"},
                                          {"dominators"}, {"dominators", "merge"},
                                          {"objects"},    {"objects", "incoming"},
                                          {"paths"},      {"retained"},
                                          {"locals"},     {"inspections", "cases"}};
    unsigned n_answered = 0;

    for (size_t i = 0; profile && i < G_N_ELEMENTS(runs); i++) {
        g_autoptr(SondeQuery) query = sonde_query_new();
        g_autoptr(GError) error = nullptr;
        sonde_query_set(query, "scope", "all");
        sonde_query_set(query, "class", "*");
        sonde_query_set(query, "page", "15");
        sonde_query_set(query, runs[i][1] ? runs[i][1] : "plain", "");

        g_autoptr(SondeTable) table =
            sonde_view_run(sonde_view_find(runs[i][0], nullptr), profile, query, nullptr, &error);
        g_assert_true(!table != !error);
        if (table)
            sonde_table_unref(sonde_table_limit(table, ROWS_LOOKED_AT, 0, nullptr));
        n_answered += table && sonde_table_count(table, nullptr);
    }
    return n_answered;
}

static void damage(GByteArray *bytes)
{
    static const uint8_t telling[] = {0, 1, 0x7f, 0x80, 0xff};

    for (int n = g_test_rand_int_range(1, 6); n; n--) {
        uint8_t *at = bytes->data + g_test_rand_int_range(0, (int)bytes->len);
        *at = g_test_rand_bit() ? *at ^ 1 << g_test_rand_int_range(0, 8)
                                : telling[g_test_rand_int_range(0, sizeof telling)];
    }
}

static void survive(GByteArray *whole, SondeProfile *(*open_bytes)(const GByteArray *))
{
    g_autoptr(SondeProfile) sound = open_bytes(whole);

    g_assert_cmpuint(run_views(sound), ==, 12);
    for (int round = g_test_thorough() ? 2000 : 100; round; round--) {
        g_autoptr(GByteArray) bytes =
            g_byte_array_append(g_byte_array_new(), whole->data, whole->len);
        damage(bytes);
        g_autoptr(SondeProfile) profile = open_bytes(bytes);
        run_views(profile);
    }
    g_byte_array_unref(whole);
}

static void damaged_hprof_is_survived(void)
{
    survive(make_hprof(), open_hprof);
}

static void a_damaged_graph_is_survived(void)
{
    survive(make_graph(), open_graph);
}

int main(int argc, char **argv)
{
    g_setenv("SONDE_CACHE_LIMIT", "0", TRUE);
    scratch_test_init(&argc, &argv);
    g_test_add_func("/heap/damaged-hprof", damaged_hprof_is_survived);
    g_test_add_func("/heap/damaged-graph", a_damaged_graph_is_survived);
    return g_test_run();
}
