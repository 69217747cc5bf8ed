/* inlining.c: the view of which methods are inlined into which. */
#include <sonde/stacks.h>

enum {
    METHOD,
    SIGNATURE,
    RELATION
};

static const SondeColumn columns[] = {
    [METHOD] = {"method", "Method", SONDE_COLUMN_METHOD, SONDE_COLUMN_KEY},
    [SIGNATURE] = {"signature", "Signature", SONDE_COLUMN_TEXT,
                   SONDE_COLUMN_KEY | SONDE_COLUMN_DETAIL},
    [RELATION] = {"relation", "Relation", SONDE_COLUMN_TEXT, SONDE_COLUMN_KEY},
};

/* Adds the methods in one field of the pairs whose other field is a chosen one. */
static void add_related(SondeTable *table, SondeProfile *profile, const SondeQuery *query,
                        const char *chosen_field, const char *shown_field, const char *relation)
{
    const SondeDictionary *dictionary = sonde_profile_dictionary(profile);
    const SondeEvents *events = sonde_profile_events(profile, "jit_inlining");
    const int64_t *chosen = sonde_events_column(events, chosen_field, SONDE_FIELD_METHOD);
    const int64_t *shown = sonde_events_column(events, shown_field, SONDE_FIELD_METHOD);
    const SondeMethod *methods = dictionary->methods.items;
    const char *signature = sonde_query_get(query, "signature");
    g_autofree bool *named = sonde_methods_named(dictionary, sonde_query_get_all(query, "method"));
    g_autofree bool *is_added = g_new0(bool, dictionary->methods.n);

    for (size_t i = 0; i < sonde_events_count(events); i++) {
        const char *its_signature = dictionary->strings.items[methods[chosen[i]].signature];
        if (!named[chosen[i]] || is_added[shown[i]] ||
            (signature && !g_str_equal(signature, its_signature)))
            continue;
        SondeCell *cells = sonde_table_add(table, nullptr)->cells;
        cells[METHOD].text = methods[shown[i]].full_name;
        cells[SIGNATURE].text = dictionary->strings.items[methods[shown[i]].signature];
        cells[RELATION].text = relation;
        is_added[shown[i]] = true;
    }
}

static SondeTable *run(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                       GError **error)
{
    enum {
        BOTH,
        INLINES,
        HOSTS
    };
    static const char *const relations[] = {"both", "inlines", "hosts", nullptr};
    static const char *const nothing[] = {"Nothing is inlined into it, nor it into anything.",
                                          "Nothing is inlined into it.",
                                          "It is not inlined anywhere."};
    int relation = sonde_query_choice(query, "relation", relations, error);
    if (relation < 0)
        return nullptr;
    if (!sonde_query_get(query, "method")) {
        sonde_usage_error(error, "The view “inlining” needs --method.");
        return nullptr;
    }

    SondeTable *table = sonde_table_new("inlining", columns, G_N_ELEMENTS(columns));
    if (relation != HOSTS)
        add_related(table, profile, query, "host", "inlined", "inlines");
    if (relation != INLINES)
        add_related(table, profile, query, "inlined", "host", "is inlined into");
    if (!sonde_table_count(table, nullptr))
        sonde_table_set_note(table, "%s", nothing[relation]);
    sonde_table_sort(table, METHOD, false);
    sonde_table_sort(table, RELATION, false);
    return table;
}

const SondeView sonde_inlining_view = {
    .name = "inlining",
    .help = "What is inlined into a method, and where it is inlined",
    .options =
        (const SondeViewOption[]){
            {"method", "METHOD", "The method: a full name, its end, or a pattern with *"},
            {"signature", "DESCRIPTOR", "Only this overload of it, such as (I)V"},
            {"relation", "WHICH", "both (the default), inlines or hosts"},
            {nullptr},
        },
    .live_command = "jit",
    .run = run,
};
