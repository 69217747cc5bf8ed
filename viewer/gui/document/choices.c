/* choices.c: what the user has chosen to see of a document. */
#include "document/document-private.h"

enum {
    MAX_HISTORY = 100
};

const SondeFilter sonde_filters[] = {
    {"thread", "Thread"},  {"focus", "Focus"}, {"package", "Only"}, {"hide", "Without"},
    {"library", "Folded"}, {"label", "Only"},  {nullptr},
};

static bool same_range(SondeRange a, SondeRange b)
{
    return a.begin_ns == b.begin_ns && a.end_ns == b.end_ns;
}

/* Returns whether the text changed. `value` may be the old text. */
static bool replace_text(char **text, const char *value)
{
    if (g_strcmp0(*text, value) == 0)
        return false;
    g_free(*text);
    *text = g_strdup(value);
    return true;
}

const SondeQuery *sonde_document_query(SondeDocument *self)
{
    return self->query;
}

void sonde_document_set_range(SondeDocument *self, SondeRange range)
{
    if (same_range(range, sonde_document_range(self)))
        return;
    sonde_query_set_range(self->query, range);
    sonde_document_emit(self, SONDE_CHANGE_RANGE);
}

SondeRange sonde_document_range(SondeDocument *self)
{
    return sonde_query_range(self->query);
}

static void remember_query(SondeDocument *self)
{
    g_queue_push_head(&self->history, sonde_query_copy(self->query));
    if (self->history.length > MAX_HISTORY)
        sonde_query_free(g_queue_pop_tail(&self->history));
}

static SondeChange change_of(const char *option)
{
    return g_str_equal(option, "thread") ? SONDE_CHANGE_THREADS : SONDE_CHANGE_OPTIONS;
}

unsigned sonde_document_filters(SondeDocument *self)
{
    unsigned filters = sonde_range_is_all(sonde_document_range(self)) ? 0 : SONDE_CHANGE_RANGE;

    for (const SondeFilter *filter = sonde_filters; filter->option; filter++)
        if (sonde_query_get(self->query, filter->option))
            filters |= change_of(filter->option);
    return filters;
}

void sonde_document_clear_filters(SondeDocument *self)
{
    remember_query(self);
    sonde_query_set_range(self->query, SONDE_RANGE_ALL);
    for (const SondeFilter *filter = sonde_filters; filter->option; filter++)
        sonde_query_set(self->query, filter->option, nullptr);
    sonde_document_emit(self, SONDE_CHANGE_QUERY);
}

void sonde_document_set_option(SondeDocument *self, const char *name, const char *value)
{
    const char *const *old = sonde_query_get_all(self->query, name);

    if (g_strcmp0(old[0], value) == 0 && (!old[0] || !old[1]))
        return;
    remember_query(self);
    sonde_query_set(self->query, name, value);
    sonde_document_emit(self, change_of(name));
}

void sonde_document_toggle_option(SondeDocument *self, const char *name, const char *value)
{
    g_auto(GStrv) old = g_strdupv((char **)sonde_query_get_all(self->query, name));
    g_autofree char *toggled = g_strdup(value);

    remember_query(self);
    sonde_query_set(self->query, name, nullptr);
    for (char **each = old; *each; each++)
        if (!g_str_equal(*each, toggled))
            sonde_query_add(self->query, name, *each);
    if (!g_strv_contains((const char *const *)old, toggled))
        sonde_query_add(self->query, name, toggled);
    sonde_document_emit(self, change_of(name));
}

void sonde_document_add_option(SondeDocument *self, const char *name, const char *value)
{
    if (!g_strv_contains(sonde_query_get_all(self->query, name), value))
        sonde_document_toggle_option(self, name, value);
}

bool sonde_document_has_flag(SondeDocument *self, const char *name)
{
    return self && sonde_query_get(self->query, name);
}

void sonde_document_toggle_flag(SondeDocument *self, const char *name)
{
    sonde_document_toggle_option(self, name, "");
}

void sonde_document_set_measure(SondeDocument *self, SondeMeasure measure)
{
    if (g_strcmp0(sonde_query_get(self->query, "measure"), sonde_measures[measure].name) == 0)
        return;
    sonde_query_set(self->query, "measure", sonde_measures[measure].name);
    sonde_document_emit(self, SONDE_CHANGE_OPTIONS);
}

SondeMeasure sonde_document_measure(SondeDocument *self)
{
    const char *chosen = sonde_query_get(self->query, "measure");

    if (chosen && sonde_measure_find(chosen) >= 0)
        return sonde_measure_find(chosen);
    for (int measure = 0; measure < SONDE_N_MEASURES; measure++)
        if (sonde_document_has_measure(self, measure))
            return measure;
    return SONDE_MEASURE_CPU;
}

bool sonde_document_can_undo(SondeDocument *self)
{
    return self->history.length > 0;
}

void sonde_document_undo(SondeDocument *self)
{
    SondeQuery *earlier = g_queue_pop_head(&self->history);

    if (!earlier)
        return;
    sonde_query_set_range(earlier, sonde_document_range(self));
    sonde_query_set(earlier, "measure", sonde_query_get(self->query, "measure"));
    sonde_query_free(self->query);
    self->query = earlier;
    sonde_document_emit(self, SONDE_CHANGE_THREADS | SONDE_CHANGE_OPTIONS);
}

void sonde_document_set_search(SondeDocument *self, const char *text)
{
    if (replace_text(&self->search, text ? text : ""))
        sonde_document_emit(self, SONDE_CHANGE_SEARCH);
}

const char *sonde_document_search(SondeDocument *self)
{
    return self->search;
}

/* nullptr if the name is overloaded, or not that of a Java method. */
static const char *only_signature(SondeDocument *self, const char *name)
{
    uint32_t signature = 0;
    bool is_overloaded = false;

    sonde_profile_lock(self->profile);
    const SondeDictionary *dictionary = sonde_profile_dictionary(self->profile);
    for (size_t i = 1; i < dictionary->methods.n; i++) {
        const SondeMethod *method = &dictionary->methods.items[i];
        if (method->signature && g_str_equal(method->full_name, name)) {
            is_overloaded |= signature && signature != method->signature;
            signature = method->signature;
        }
    }
    const char *text = signature && !is_overloaded ? dictionary->strings.items[signature] : nullptr;
    sonde_profile_unlock(self->profile);
    return text;
}

void sonde_document_select_method(SondeDocument *self, const char *method, const char *signature)
{
    if (method && !signature)
        signature = only_signature(self, method);

    bool changed = replace_text(&self->method, method);

    if (replace_text(&self->signature, signature) || changed) {
        self->line = 0;
        sonde_document_emit(self, SONDE_CHANGE_METHOD);
    }
}

void sonde_document_show_source(SondeDocument *self, unsigned line)
{
    self->line = line;
    sonde_document_show(self, "cpu/source");
}

unsigned sonde_document_line(SondeDocument *self)
{
    return self->line;
}

const char *sonde_document_method(SondeDocument *self)
{
    return self->method;
}

const char *sonde_document_signature(SondeDocument *self)
{
    return self->signature;
}

void sonde_document_set_zoom(SondeDocument *self, SondeRange zoom)
{
    if (same_range(zoom, self->zoom))
        return;
    self->zoom = zoom;
    sonde_document_emit(self, SONDE_CHANGE_ZOOM);
}

SondeRange sonde_document_zoom(SondeDocument *self)
{
    return self->zoom;
}

void sonde_document_set_axis(SondeDocument *self, bool is_sampled)
{
    self->axis_is_sampled = is_sampled;
}

static SondeRange axis_of(SondeDocument *self)
{
    size_t n;

    sonde_profile_lock(self->profile);
    SondeRange axis = sonde_profile_span(self->profile);
    const SondePoint *points = sonde_profile_gauge(self->profile, "heap_used_bytes", &n);
    if (self->axis_is_sampled)
        axis = sonde_profile_sampled_span(self->profile);
    else if (n > 1 && points->time_ns > sonde_sum(axis.begin_ns, 60 * SONDE_SECOND))
        axis.begin_ns = points->time_ns; /* the earlier ones were evicted */
    sonde_profile_unlock(self->profile);
    return axis;
}

SondeRange sonde_document_shown_time(SondeDocument *self)
{
    if (!sonde_range_is_all(self->zoom))
        return self->zoom;

    SondeRange span = axis_of(self);
    if (span.end_ns <= span.begin_ns)
        return (SondeRange){0, SONDE_SECOND};
    return span;
}

void sonde_document_zoom_by(SondeDocument *self, double factor, int64_t anchor_ns)
{
    SondeRange span = axis_of(self), shown = sonde_document_shown_time(self);
    double old_length = shown.end_ns - shown.begin_ns;
    double length = MAX(old_length * factor, SONDE_MS);

    if (length >= span.end_ns - span.begin_ns) {
        sonde_document_set_zoom(self, SONDE_RANGE_ALL);
        return;
    }
    int64_t begin = anchor_ns - (anchor_ns - shown.begin_ns) * (length / old_length);
    begin = CLAMP(begin, span.begin_ns, span.end_ns - (int64_t)length);
    sonde_document_set_zoom(self, (SondeRange){begin, begin + (int64_t)length});
}

void sonde_document_set_hover(SondeDocument *self, int64_t time_ns)
{
    if (time_ns == self->hover_ns)
        return;
    self->hover_ns = time_ns;
    sonde_document_emit(self, SONDE_CHANGE_HOVER);
}

int64_t sonde_document_hover(SondeDocument *self)
{
    return self->hover_ns;
}
