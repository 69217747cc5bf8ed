#include "filter.h"

#include "names.h"

typedef enum {
    FRAMES_ALL,
    FRAMES_JAVA,
    FRAMES_NATIVE
} Frames;

typedef struct {
    bool known : 1, found : 1, in_package : 1, library : 1;
} Traits;

struct SondeFilter {
    const SondeDictionary *dictionary;
    const char *const *packages, *const *libraries;
    char *search; /* in lower case; nullptr for none */
    Frames frames;
    bool fold, has_focus;
    bool *focus, *hide; /* by method */
    Traits *traits;     /* by method, worked out on first use */
};

SondeFilter *sonde_filter_new(const SondeDictionary *dictionary, const SondeQuery *query,
                              GError **error)
{
    static const char *const choices[] = {"all", "java", "native", nullptr};
    int frames = sonde_query_choice(query, "frames", choices, error);
    const char *search = sonde_query_get(query, "search");
    if (frames < 0)
        return nullptr;

    SondeFilter filter = {
        .dictionary = dictionary,
        .packages = sonde_query_get_all(query, "package"),
        .libraries = sonde_query_get_all(query, "library"),
        .search = search && *search ? g_utf8_strdown(search, -1) : nullptr,
        .frames = frames,
        .fold = sonde_query_get(query, "fold") || sonde_query_get(query, "library"),
        .has_focus = sonde_query_get(query, "focus"),
        .focus = sonde_methods_named(dictionary, sonde_query_get_all(query, "focus")),
        .hide = sonde_methods_named(dictionary, sonde_query_get_all(query, "hide")),
        .traits = g_new0(Traits, dictionary->methods.n),
    };
    return g_memdup2(&filter, sizeof filter);
}

void sonde_filter_free(SondeFilter *filter)
{
    g_free(filter->search);
    g_free(filter->focus);
    g_free(filter->hide);
    g_free(filter->traits);
    g_free(filter);
}

static Traits traits_of(SondeFilter *filter, uint32_t method)
{
    if (filter->traits[method].known)
        return filter->traits[method];

    const char *name = method ? filter->dictionary->methods.items[method].full_name : "";
    g_autofree char *lower = filter->search ? g_utf8_strdown(name, -1) : nullptr;
    return filter->traits[method] = (Traits){
               .known = true,
               .found = lower && strstr(lower, filter->search),
               .in_package = !*filter->packages || sonde_in_packages(filter->packages, name),
               .library = filter->fold &&
                          (sonde_is_library(name) || sonde_in_packages(filter->libraries, name)),
           };
}

SondeFilterState sonde_filter_start(const SondeFilter *filter)
{
    return (SondeFilterState){.focused = !filter->has_focus, .found = !filter->search};
}

SondeFilterState sonde_filter_step(SondeFilter *filter, SondeFilterState state, SondeFrame frame)
{
    Traits traits = traits_of(filter, frame.method);
    bool is_note = frame.kind == SONDE_FRAME_NOTE, is_java = frame.kind <= SONDE_FRAME_INLINED;
    bool is_library = traits.library || (filter->fold && !is_java && !is_note);
    bool right_kind =
        filter->frames == FRAMES_ALL || is_note || is_java == (filter->frames == FRAMES_JAVA);

    state.hidden |= filter->hide[frame.method];
    state.focused |= filter->focus[frame.method];
    state.found |= traits.found;
    state.in_java = is_java;
    state.kept = state.focused && !state.hidden && right_kind && traits.in_package &&
                 !(is_library && state.in_library);
    state.any_kept |= state.kept;
    if (state.kept)
        state.in_library = is_library;
    return state;
}

bool sonde_filter_passes(const SondeFilter *filter, SondeFilterState state)
{
    /* Time in Java code is no native caller's own. */
    return state.any_kept && state.found && !state.hidden &&
           !(filter->frames == FRAMES_NATIVE && state.in_java);
}
