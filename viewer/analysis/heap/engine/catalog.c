#include "catalog.h"

#include <sonde/text.h>

#define LONGEST_NAME 4096

typedef struct {
    SondeCatalog *catalog;
    const SondeOutline *outline;
    const SondeIds *ids;
} Reader;

static void put(SondeIndex *index, uint64_t key, size_t value)
{
    if (!sonde_index_put(index, key, value))
        abort();
}

static SondeHeapClass *add_class(SondeCatalog *catalog, const char *name, SondeObject loader)
{
    SondeHeapClass *class = g_new(SondeHeapClass, 1);

    *class = (SondeHeapClass){.name = g_string_chunk_insert(catalog->texts, name),
                              .number = catalog->classes.n,
                              .object = SONDE_NO_OBJECT,
                              .loader = loader,
                              .element_type = sonde_java_element_type(name)};
    SONDE_APPEND(catalog->classes, class);
    if (loader == SONDE_NO_OBJECT || !sonde_catalog_named(catalog, name))
        g_hash_table_replace(catalog->class_by_name, (char *)class->name, class);
    if (loader != SONDE_NO_OBJECT) {
        class->next_of_loader = sonde_catalog_defined_by(catalog, loader);
        put(&catalog->class_by_loader, loader, catalog->classes.n);
    }
    return class;
}

static void add_link(SondeHeapClass *class, const char *name, uint64_t id)
{
    if (id)
        class->statics[class->n_statics++] = (SondeHeapField){name, SONDE_JAVA_OBJECT, .value = id};
}

static void read_fields(SondeHeapClass *class, SondeHprofClass *record,
                        const SondeHprofNames *names)
{
    class->statics = g_new(SondeHeapField, record->n_statics + 4);
    while (class->n_statics < record->n_statics) {
        SondeHprofField field = sonde_hprof_class_static(record);
        class->statics[class->n_statics++] =
            (SondeHeapField){sonde_hprof_text(names, field.name), field.type, .value = field.value};
    }
    add_link(class, "<super>", record->super);
    add_link(class, "<loader>", record->loader);
    add_link(class, "<signers>", record->signers);
    add_link(class, "<protection_domain>", record->protection_domain);

    class->fields = g_new(SondeHeapField, record->n_fields);
    while (class->n_fields < record->n_fields) {
        SondeHprofField field = sonde_hprof_class_field(record);
        class->fields[class->n_fields++] =
            (SondeHeapField){sonde_hprof_text(names, field.name), field.type};
    }
}

static void read_class(const Reader *reader, uint64_t id, SondeObject object, const uint8_t *body)
{
    SondeCatalog *catalog = reader->catalog;
    SondeHprofClass record = sonde_hprof_class(body, reader->outline->id_size);
    const char *written = sonde_hprof_class_name(reader->outline->names, id);
    char name[LONGEST_NAME];

    if (*written)
        sonde_class_name(written, name, sizeof name);
    else
        g_snprintf(name, sizeof name, "[class 0x%" G_GINT64_MODIFIER "x]", id);

    SondeHeapClass *class = add_class(catalog, name, sonde_ids_find(reader->ids, record.loader));
    class->id = id;
    class->object = object;
    class->super_id = record.super;
    read_fields(class, &record, reader->outline->names);
    put(&catalog->class_by_id, id, catalog->classes.n);
    put(&catalog->class_by_object, object, catalog->classes.n);
}

static void add_root(SondeCatalog *catalog, SondeHeapRoot root)
{
    if (root.object == SONDE_NO_OBJECT)
        return;
    SONDE_APPEND(catalog->roots, root);
    if (root.kind == SONDE_ROOT_THREAD)
        put(&catalog->root_by_thread, root.thread, catalog->roots.n);
    /* That an object is a thread says most, and that it is a local least. */
    const SondeHeapRoot *known = sonde_catalog_root(catalog, root.object);
    if (!known || root.kind == SONDE_ROOT_THREAD ||
        (sonde_root_is_local(known) && !sonde_root_is_local(&root)))
        put(&catalog->root_by_object, root.object, catalog->roots.n);
}

static void read_landmark(const Reader *reader, const SondeHprofRecord *record, SondeObject number,
                          const uint8_t *body)
{
    SondeCatalog *catalog = reader->catalog;
    const SondeObject object = sonde_ids_find(reader->ids, record->id);

    if (record->kind == SONDE_RECORD_CLASS) {
        read_class(reader, record->id, number, body);
    } else if (record->kind == SONDE_RECORD_ROOT) {
        add_root(catalog, (SondeHeapRoot){object, record->tag, record->thread, record->frame});
    } else if (record->tag == SONDE_HPROF_CLASS_SIZES) {
        SondeHeapClass *class = sonde_catalog_class(catalog, record->id);
        class->instance_bytes = sonde_hprof_u4(body);
        class->class_bytes = sonde_hprof_u4(body + 4);
    } else if (record->tag == SONDE_HPROF_ALLOCATION && object != SONDE_NO_OBJECT) {
        SONDE_APPEND(catalog->allocations,
                     (SondeHeapAllocation){object, sonde_hprof_u4(body), sonde_hprof_u4(body + 4),
                                           (int64_t)sonde_hprof_number(body + 8, 8)});
        put(&catalog->allocation_by_object, object, catalog->allocations.n);
    }
}

static SondeHeapClass *require_class(SondeCatalog *catalog, const char *name)
{
    SondeHeapClass *class = sonde_catalog_named(catalog, name);

    return class ? class : add_class(catalog, name, SONDE_NO_OBJECT);
}

static SondeObject static_object(const Reader *reader, const char *class, const char *name)
{
    const SondeHeapField *field =
        sonde_class_static(sonde_catalog_named(reader->catalog, class), name);

    return field ? sonde_ids_find(reader->ids, field->value) : SONDE_NO_OBJECT;
}

/* The classes that are never unloaded count as roots. That spares their instances an edge each,
 * and ends a path at the static field that matters. */
static void root_permanent_classes(const Reader *reader)
{
    SondeCatalog *catalog = reader->catalog;
    const SondeObject system = static_object(reader, "java.lang.ClassLoader", "scl");
    const SondeObject app = static_object(reader, "jdk.internal.loader.ClassLoaders", "APP_LOADER");
    const SondeObject platform =
        static_object(reader, "jdk.internal.loader.ClassLoaders", "PLATFORM_LOADER");

    for (size_t i = 0; i < catalog->classes.n; i++) {
        SondeHeapClass *class = catalog->classes.items[i];
        class->is_permanent = class->loader == SONDE_NO_OBJECT || class->loader == system ||
                              class->loader == app || class->loader == platform;
        if (class->is_permanent)
            add_root(catalog, (SondeHeapRoot){class->object, SONDE_ROOT_SYSTEM_CLASS});
    }
}

void sonde_catalog_read(SondeCatalog *catalog, const SondeOutline *outline, const SondeIds *ids,
                        const SondeLandmark *landmarks, size_t n_landmarks)
{
    const Reader reader = {catalog, outline, ids};
    SondeHprofCursor cursor = sonde_hprof_cursor(outline->fd, outline->id_size, 0);

    *catalog = (SondeCatalog){.class_by_name = g_hash_table_new(g_str_hash, g_str_equal),
                              .texts = g_string_chunk_new(65536)};
    add_class(catalog, "[unknown class]", SONDE_NO_OBJECT);
    for (size_t i = 0; i < n_landmarks; i++) {
        SondeHprofRecord record;
        const uint8_t *body;
        sonde_hprof_seek(&cursor, landmarks[i].offset);
        if (!sonde_hprof_next(&cursor, outline->file_bytes, &record) &&
            (body = sonde_hprof_peek(&cursor, record.body_bytes)))
            read_landmark(&reader, &record, landmarks[i].object, body);
    }
    sonde_hprof_cursor_clear(&cursor);

    catalog->class_class = require_class(catalog, "java.lang.Class");
    for (unsigned type = SONDE_JAVA_BOOLEAN; type < SONDE_N_JAVA_TYPES; type++) {
        g_autofree char *name = g_strconcat(sonde_java_type_name(type), "[]", nullptr);
        catalog->primitive_arrays[type] = require_class(catalog, name);
    }
    sonde_catalog_link(catalog, outline->id_size);
    root_permanent_classes(&reader);
    catalog->namesakes = g_new(uint32_t, catalog->classes.n);
    for (size_t i = 0; i < catalog->classes.n; i++)
        catalog->namesakes[i] =
            sonde_catalog_named(catalog, catalog->classes.items[i]->name)->number;
}

void sonde_catalog_clear(SondeCatalog *catalog)
{
    for (size_t i = 0; i < catalog->classes.n; i++) {
        SondeHeapClass *class = catalog->classes.items[i];
        g_free(class->fields);
        g_free(class->statics);
        g_free(class->references);
        g_free(class);
    }
    free(catalog->classes.items);
    free(catalog->supers_first.items);
    g_free(catalog->namesakes);
    free(catalog->roots.items);
    free(catalog->allocations.items);
    sonde_index_clear(&catalog->class_by_id);
    sonde_index_clear(&catalog->class_by_object);
    sonde_index_clear(&catalog->class_by_loader);
    sonde_index_clear(&catalog->root_by_object);
    sonde_index_clear(&catalog->root_by_thread);
    sonde_index_clear(&catalog->allocation_by_object);
    g_clear_pointer(&catalog->class_by_name, g_hash_table_unref);
    g_clear_pointer(&catalog->texts, g_string_chunk_free);
    *catalog = (SondeCatalog){};
}

SondeHeapClass *sonde_catalog_named(const SondeCatalog *catalog, const char *name)
{
    return g_hash_table_lookup(catalog->class_by_name, name);
}

SondeHeapClass *sonde_catalog_described(const SondeCatalog *catalog, SondeObject object)
{
    uint32_t found = sonde_index_get(&catalog->class_by_object, object);

    return found ? catalog->classes.items[found - 1] : nullptr;
}

SondeHeapClass *sonde_catalog_defined_by(const SondeCatalog *catalog, SondeObject loader)
{
    uint32_t found = sonde_index_get(&catalog->class_by_loader, loader);

    return found ? catalog->classes.items[found - 1] : nullptr;
}

const SondeHeapRoot *sonde_catalog_root(const SondeCatalog *catalog, SondeObject object)
{
    uint32_t found = sonde_index_get(&catalog->root_by_object, object);

    return found ? &catalog->roots.items[found - 1] : nullptr;
}

const SondeHeapRoot *sonde_catalog_thread(const SondeCatalog *catalog, uint32_t number)
{
    uint32_t found = sonde_index_get(&catalog->root_by_thread, number);

    return found ? &catalog->roots.items[found - 1] : nullptr;
}

const SondeHeapAllocation *sonde_catalog_allocation(const SondeCatalog *catalog, SondeObject object)
{
    uint32_t found = sonde_index_get(&catalog->allocation_by_object, object);

    return found ? &catalog->allocations.items[found - 1] : nullptr;
}
