/* A profile that is fed without end. */
#include "handmade.h"

enum {
    DETAIL_BYTES = 64 << 10,
    LASTING_BYTES = 8 << 10,
    SECONDS = 2000
};

static const SondeField fields[] = {{"number", SONDE_FIELD_NUMBER}, {"time_ns", SONDE_FIELD_TIME}};
static const SondeEventType frequent = {"frequent", SONDE_KEEP_DETAIL, fields, 2};
static const SondeEventType rare = {"rare", SONDE_KEEP_HOUR, fields, 2};
static const SondeEventType state = {"state", SONDE_KEEP_LATEST, fields, 2};

static void add_second(SondeProfile *profile, int second, GRand *random)
{
    static const char *const stacks[] = {"a.A.main;a.A.work", "a.A.main;a.B.rest", "a.A.main"};
    static const char *const threads[] = {"main", "worker"};
    int64_t begin_ns = second * SONDE_SECOND;

    for (int i = g_rand_int_range(random, 0, 20); i > 0; i--)
        handmade_sample(profile, SONDE_MEASURE_CPU, threads[g_rand_int_range(random, 0, 2)],
                        stacks[g_rand_int_range(random, 0, 3)],
                        (SondeSample){begin_ns + g_rand_int_range(random, 0, SONDE_SECOND),
                                      g_rand_int_range(random, 1, 1000), 1});
    sonde_profile_add_event(profile, &frequent, (int64_t[]){second, begin_ns});
    sonde_profile_add_event(profile, &rare, (int64_t[]){second, begin_ns});
    sonde_profile_add_gauge(profile, "threads", begin_ns, second);
    sonde_profile_cover(profile, (SondeRange){begin_ns, begin_ns + SONDE_SECOND});
}

static SondeProfile *record(bool is_bounded)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(12);
    SondeProfile *profile = sonde_profile_new();

    sonde_profile_add_event(profile, &state, (int64_t[]){0, 0});
    sonde_profile_add_gauge(profile, "limit", 0, 7);
    for (int second = 0; second < SECONDS; second++) {
        add_second(profile, second, random);
        if (is_bounded)
            sonde_profile_bound(profile, DETAIL_BYTES, LASTING_BYTES);
    }
    return profile;
}

static char *tree_of(SondeProfile *profile, SondeRange range)
{
    g_autoptr(SondeQuery) query = handmade_query("by-thread");

    sonde_query_set_range(query, range);
    g_autoptr(SondeTable) table =
        sonde_view_run(sonde_view_find("tree", nullptr), profile, query, nullptr, nullptr);
    return handmade_rows(table, "method time_ns samples");
}

static void totals_and_the_latest_detail_stay_exact(void)
{
    g_autoptr(SondeProfile) whole = record(false);
    g_autoptr(SondeProfile) bounded = record(true);
    int64_t since =
        g_ascii_strtoll(sonde_profile_property(bounded, "detail_since_ns"), nullptr, 10);
    const SondeRange ranges[] = {SONDE_RANGE_ALL, {since, INT64_MAX}};
    size_t n;

    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++) {
        g_autofree char *expected = tree_of(whole, ranges[i]), *got = tree_of(bounded, ranges[i]);
        g_assert_cmpstr(got, ==, expected);
    }
    sonde_profile_samples(bounded, SONDE_MEASURE_CPU, &n);
    g_assert_cmpuint(n * sizeof(SondeSample), <, DETAIL_BYTES);
    g_assert_cmpuint(n * sizeof(SondeSample), >, DETAIL_BYTES / 2);
}

/* Returns how many there are. */
static size_t check_latest_rows(SondeProfile *profile, const char *type)
{
    const SondeEvents *events = sonde_profile_events(profile, type);
    const int64_t *numbers = sonde_events_column(events, "number", SONDE_FIELD_NUMBER);
    const int64_t *times = sonde_events_column(events, "time_ns", SONDE_FIELD_TIME);
    size_t n = sonde_events_count(events);

    for (size_t i = 0; i < n; i++) {
        g_assert_cmpint(numbers[i], ==, SECONDS - n + i);
        g_assert_cmpint(times[i], ==, numbers[i] * SONDE_SECOND);
    }
    return n;
}

static void the_oldest_events_and_points_go(void)
{
    g_autoptr(SondeProfile) profile = record(true);
    int64_t since =
        g_ascii_strtoll(sonde_profile_property(profile, "detail_since_ns"), nullptr, 10);
    size_t n;

    g_assert_cmpuint(check_latest_rows(profile, "frequent"), ==,
                     SECONDS - 1 - since / SONDE_SECOND);
    g_assert_cmpint(sonde_profile_gauge(profile, "limit", &n)->value, ==, 7);
    sonde_profile_gauge(profile, "threads", &n);
    g_assert_cmpuint(check_latest_rows(profile, "rare"), ==, n);
    g_assert_cmpuint(2 * n * sizeof(SondePoint), <=, LASTING_BYTES);
    g_assert_cmpuint(2 * n * sizeof(SondePoint), >, LASTING_BYTES / 2);
    g_assert_cmpuint(sonde_events_count(sonde_profile_events(profile, "state")), ==, 1);
}

static void what_died_young_is_told_of_the_whole_run(void)
{
    static const SondeField census[] = {{"begin_ns", SONDE_FIELD_TIME},
                                        {"settled_ns", SONDE_FIELD_TIME}};
    static const SondeField survivor[] = {
        {"time_ns", SONDE_FIELD_TIME}, {"frame", SONDE_FIELD_FRAME}, {"bytes", SONDE_FIELD_NUMBER}};
    g_autoptr(SondeProfile) profile = sonde_profile_new();
    const SondeDictionary *dictionary = sonde_profile_dictionary(profile);

    sonde_profile_add_event(profile,
                            &(SondeEventType){"alloc_census", SONDE_KEEP_LATEST, census, 2},
                            (int64_t[]){0, SECONDS * SONDE_SECOND});
    for (int64_t time_ns = 0; time_ns < SECONDS * SONDE_SECOND; time_ns += SONDE_SECOND) {
        handmade_sample(profile, SONDE_MEASURE_ALLOC, "main", "a.A.make:3",
                        (SondeSample){time_ns, 100, 1});
        sonde_profile_add_event(
            profile, &(SondeEventType){"alloc_long_lived", SONDE_KEEP_DETAIL, survivor, 3},
            (int64_t[]){time_ns, dictionary->stacks.items[1].frame, 25});
    }
    sonde_profile_cover(profile, (SondeRange){0, SECONDS * SONDE_SECOND});
    assert_view(profile, "garbage", "", "bytes short_lived_bytes", "200000 150000");
    sonde_profile_bound(profile, DETAIL_BYTES, LASTING_BYTES);
    g_assert_nonnull(sonde_profile_property(profile, "detail_since_ns"));
    assert_view(profile, "garbage", "", "bytes short_lived_bytes", "200000 150000");

    g_autoptr(SondeTable) markers = handmade_view(profile, "markers", "");
    g_assert_nonnull(strstr(sonde_table_note(markers), "sonde-api.jar. Before "));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/eviction/samples", totals_and_the_latest_detail_stay_exact);
    g_test_add_func("/eviction/events", the_oldest_events_and_points_go);
    g_test_add_func("/eviction/garbage", what_died_young_is_told_of_the_whole_run);
    return g_test_run();
}
