#include "survivors.h"

typedef struct {
    const char *name;
    SondeFieldType type;
    size_t offset;
} Field;

#define CENSUS(name) {#name, SONDE_FIELD_TIME, offsetof(SondeCensus, name)}
#define SITE(name, type) {#name, SONDE_FIELD_##type, offsetof(SondeSurvivors, name)}
#define FIGURE(name, member) {name, SONDE_FIELD_NUMBER, offsetof(SondeSurvivors, member)}
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define EVIDENCE(prefix, of)                                                                       \
    FIGURE(prefix "samples", of.samples), FIGURE(prefix "baseline_bytes", of.baseline_bytes),      \
        FIGURE(prefix "new_bytes", of.new_bytes), FIGURE(prefix "part0_bytes", of.parts[0]),       \
        FIGURE(prefix "part1_bytes", of.parts[1]), FIGURE(prefix "part2_bytes", of.parts[2]),      \
        FIGURE(prefix "part3_bytes", of.parts[3])
/* NOLINTEND(bugprone-macro-parentheses) */

static const Field census_fields[] = {
    CENSUS(begin_ns),
    CENSUS(survivors_ns),
    CENSUS(settled_ns),
    CENSUS(checked_ns),
    CENSUS(reachable_ns),
    CENSUS(baseline_ns),
    CENSUS(seen_baseline_ns),
    {"baseline_is_loose", SONDE_FIELD_NUMBER, offsetof(SondeCensus, baseline_is_loose)},
};
static const Field site_fields[] = {
    SITE(class, STRING),
    SITE(frame, FRAME),
    SITE(owner, FRAME),
    SITE(stack, STACK),
    SITE(live_bytes, NUMBER),
    SITE(live_objects, NUMBER),
    SITE(collections, NUMBER),
    SITE(first_ns, TIME),
    SITE(early_bytes, NUMBER),
    SITE(lost_bytes, NUMBER),
    SITE(lost_most_bytes, NUMBER),
    SITE(lost_first_ns, TIME),
    SITE(lost_life_ns, NUMBER),
    EVIDENCE("", checked),
    EVIDENCE("seen_", seen),
};

/* Copies a column into an array of `n` structures. */
static void copy_field(const SondeEvents *events, const Field *field, void *rows, size_t row_size,
                       size_t n)
{
    const int64_t *values = sonde_events_column(events, field->name, field->type);

    for (size_t i = 0; i < n; i++) {
        char *place = (char *)rows + i * row_size + field->offset;
        if (field->type <= SONDE_FIELD_TIME)
            memcpy(place, &values[i], sizeof(int64_t));
        else
            memcpy(place, &(uint32_t){values[i]}, sizeof(uint32_t));
    }
}

SondeCensus *sonde_census_read(SondeProfile *profile)
{
    const SondeEvents *times = sonde_profile_events(profile, "alloc_census");
    const SondeEvents *sites = sonde_profile_events(profile, "alloc_sites");
    size_t n = sonde_events_count(sites);

    if (!sonde_events_count(times))
        return nullptr;

    SondeCensus *census = g_malloc0(sizeof *census + n * sizeof *census->sites);
    census->n_sites = n;
    for (size_t i = 0; i < SONDE_COUNT(census_fields); i++)
        copy_field(times, &census_fields[i], census, 0, 1);
    for (size_t i = 0; i < SONDE_COUNT(site_fields); i++)
        copy_field(sites, &site_fields[i], census->sites, sizeof *census->sites, n);
    if (!census->reachable_ns) /* version 0.1.0 */
        census->reachable_ns = census->checked_ns;
    census->end_ns = MAX(sonde_profile_span(profile).end_ns, census->survivors_ns);
    return census;
}
