/* hierarchy.c: what classes inherit. */
#include "catalog.h"

/* Real hierarchies are a few dozen deep. Past this, or in a cycle, a class loses its superclass. */
#define MOST_DEPTH 1000

const SondeHeapField *sonde_class_field(const SondeHeapClass *class, const char *name)
{
    for (; class; class = class->super)
        for (uint32_t i = 0; i < class->n_fields; i++)
            if (g_str_equal(class->fields[i].name, name))
                return &class->fields[i];
    return nullptr;
}

const SondeHeapField *sonde_class_static(const SondeHeapClass *class, const char *name)
{
    for (uint32_t i = 0; class && i < class->n_statics; i++)
        if (g_str_equal(class->statics[i].name, name))
            return &class->statics[i];
    return nullptr;
}

bool sonde_class_extends(const SondeHeapClass *class, const char *name)
{
    while (class && !g_str_equal(class->name, name))
        class = class->super;
    return class != nullptr;
}

static void place_fields(SondeHeapClass *class, unsigned id_size)
{
    const bool is_reference = g_str_equal(class->name, "java.lang.ref.Reference");

    class->references = g_new(uint32_t, class->n_fields);
    for (uint32_t i = class->n_fields; i--;) {
        class->body_bytes += sonde_java_width(class->fields[i].type, id_size);
        class->fields[i].from_end = class->body_bytes;
    }
    for (uint32_t i = 0; i < class->n_fields; i++) {
        const SondeHeapField *field = &class->fields[i];
        if (field->type != SONDE_JAVA_OBJECT)
            continue;
        if (is_reference && g_str_equal(field->name, "referent"))
            class->referent = field->from_end;
        else
            class->references[class->n_references++] = field->from_end;
    }
}

static void inherit(SondeHeapClass *class, unsigned id_size)
{
    const SondeHeapClass *super = class->super;

    class->referent_scope = SONDE_SCOPE_FINALIZABLE;
    if (super) {
        class->body_bytes = super->body_bytes;
        class->referring_super = super->n_references ? super : super->referring_super;
        class->referent = super->referent;
        class->referent_scope = super->referent_scope;
        class->is_loader = super->is_loader;
    }
    if (g_str_equal(class->name, "java.lang.ref.SoftReference"))
        class->referent_scope = SONDE_SCOPE_SOFT;
    if (g_str_equal(class->name, "java.lang.ref.WeakReference"))
        class->referent_scope = SONDE_SCOPE_WEAK;
    class->is_loader |= g_str_equal(class->name, "java.lang.ClassLoader");
    place_fields(class, id_size);
}

void sonde_catalog_link(SondeCatalog *catalog, unsigned id_size)
{
    enum {
        UNSEEN,
        CLIMBING
    }; /* a depth is stored as 2 or more */
    g_autofree uint32_t *depths = g_new0(uint32_t, catalog->classes.n);
    g_autoptr(GPtrArray) chain = g_ptr_array_new();

    for (size_t i = 0; i < catalog->classes.n; i++) {
        for (SondeHeapClass *class = catalog->classes.items[i];
             class && depths[class->number] == UNSEEN; class = class->super) {
            SondeHeapClass *super = sonde_catalog_class(catalog, class->super_id);
            depths[class->number] = CLIMBING;
            if (class->super_id && super->number && depths[super->number] != CLIMBING)
                class->super = super;
            g_ptr_array_add(chain, class);
        }
        while (chain->len) {
            SondeHeapClass *class = g_ptr_array_steal_index(chain, chain->len - 1);
            if (class->super && depths[class->super->number] > MOST_DEPTH)
                class->super = nullptr;
            depths[class->number] = 1 + (class->super ? depths[class->super->number] : CLIMBING);
            inherit(class, id_size);
            SONDE_APPEND(catalog->supers_first, class);
        }
    }
}
