/* The figures of garbage collection and the leak verdict, on handmade profiles. */
#include "handmade.h"
#include "viewer/analysis/findings/time-left.h"
#include "viewer/analysis/memory/gc-statistics.h"
#include "viewer/analysis/memory/verdict.h"

#define MB (INT64_C(1) << 20)

static void add_pause(SondeProfile *profile, int64_t time_ns, int64_t pause_ns, int64_t after_bytes,
                      int64_t promoted_bytes)
{
    static const SondeField fields[] = {{"time_ns", SONDE_FIELD_TIME},
                                        {"pause_ns", SONDE_FIELD_NUMBER},
                                        {"after_bytes", SONDE_FIELD_NUMBER},
                                        {"promoted_bytes", SONDE_FIELD_NUMBER}};
    static const SondeEventType type = {"gc_pause", SONDE_KEEP_HOUR, fields, SONDE_COUNT(fields)};

    sonde_profile_add_event(profile, &type,
                            (int64_t[]){time_ns, pause_ns, after_bytes, promoted_bytes});
}

static void add_allocated(SondeProfile *profile, int64_t time_ns, int64_t duration_ns,
                          int64_t bytes)
{
    static const SondeField fields[] = {{"time_ns", SONDE_FIELD_TIME},
                                        {"duration_ns", SONDE_FIELD_NUMBER},
                                        {"bytes", SONDE_FIELD_NUMBER}};
    static const SondeEventType type = {"allocated", SONDE_KEEP_HOUR, fields, SONDE_COUNT(fields)};

    sonde_profile_add_event(profile, &type, (int64_t[]){time_ns, duration_ns, bytes});
}

/* Ten seconds with pauses of 1 to 100 ms, in which 7 bytes are allocated each second. */
static SondeProfile *busy_collector(void)
{
    SondeProfile *profile = sonde_profile_new();

    sonde_profile_cover(profile, (SondeRange){0, 10 * SONDE_SECOND});
    for (int i = 0; i < 100; i++)
        add_pause(profile, 100 * SONDE_MS * i, (i * 37 % 100 + 1) * SONDE_MS, 0,
                  i % 2 ? SONDE_UNKNOWN : 4);
    for (int second = 1; second <= 10; second++) {
        sonde_profile_add_gauge(profile, "heap_used_bytes", second * SONDE_SECOND, second);
        add_allocated(profile, (second - 1) * SONDE_SECOND, SONDE_SECOND, 7);
    }
    return profile;
}

static void percentiles_and_rates_are_exact(void)
{
    g_autoptr(SondeProfile) profile = busy_collector();

    assert_view(profile, "gc-summary", "", "pauses paused_ns p50_ns p90_ns p99_ns max_ns",
                "100 5050000000 50000000 90000000 99000000 100000000");
    assert_view(profile, "gc-summary", "",
                "allocated_bytes_per_second promoted_bytes_per_second to_safepoint_mean_ns",
                "7 20 ?");
    assert_view(profile, "findings", "", "finding severity", "gc-pressure critical");
}

static int64_t allocation_rate(SondeProfile *profile, int64_t begin_ms, int64_t end_ms)
{
    return sonde_gc_statistics(profile, (SondeRange){begin_ms * SONDE_MS, end_ms * SONDE_MS})
        .allocated_per_second;
}

static SondeProfile *four_seconds(void)
{
    SondeProfile *profile = sonde_profile_new();

    sonde_profile_cover(profile, (SondeRange){0, 4 * SONDE_SECOND});
    for (int second = 1; second <= 4; second++)
        sonde_profile_add_gauge(profile, "heap_used_bytes", second * SONDE_SECOND, 1);
    return profile;
}

static void a_rate_is_of_its_whole_range_or_unknown(void)
{
    g_autoptr(SondeProfile) profile = four_seconds();

    add_allocated(profile, 0, SONDE_SECOND, 9000);
    add_allocated(profile, SONDE_SECOND, SONDE_SECOND, 3000);
    add_allocated(profile, 2 * SONDE_SECOND, SONDE_SECOND, 0);
    add_pause(profile, 100 * SONDE_MS, 200 * SONDE_MS, 0, 500);
    add_pause(profile, 2100 * SONDE_MS, 100 * SONDE_MS, 0, SONDE_UNKNOWN);

    g_assert_cmpint(allocation_rate(profile, 0, 3000), ==, 4000);
    g_assert_cmpint(allocation_rate(profile, 500, 2500), ==, 3750);
    g_assert_cmpint(allocation_rate(profile, 100, 300), ==, SONDE_UNKNOWN);
    g_assert_cmpint(allocation_rate(profile, 0, 4000), ==, SONDE_UNKNOWN);
    assert_view(profile, "gc-rates", "", "allocated_bytes_per_second promoted_bytes_per_second",
                "9000 500, 3000 0, 0 ?, ? 0");

    assert_view(profile, "gc-summary", "", "promoted_bytes_per_second", "125");
    add_pause(profile, 2500 * SONDE_MS, 100 * SONDE_MS, 0, SONDE_UNKNOWN);
    assert_view(profile, "gc-summary", "", "promoted_bytes_per_second", "?");
}

static void an_old_file_has_no_rate_for_its_beginning(void)
{
    g_autoptr(SondeProfile) profile = four_seconds();

    for (int64_t second = 2; second <= 4; second++)
        sonde_profile_add_gauge(profile, "allocated_total_bytes", second * SONDE_SECOND,
                                7 * second);
    g_assert_cmpint(allocation_rate(profile, 0, 4000), ==, SONDE_UNKNOWN);
    g_assert_cmpint(allocation_rate(profile, 2000, 4000), ==, 7);
}

static void what_was_not_read_is_unknown(void)
{
    g_autoptr(SondeProfile) profile = sonde_profile_new();

    sonde_profile_add_gauge(profile, "heap_used_bytes", 1, 10);
    sonde_profile_add_gauge(profile, "threads", 2, 3);
    assert_view(profile, "telemetry", "", "time_ns heap_used_bytes threads", "1 10 ?, 2 ? 3");
    assert_view(profile, "gc-summary", "", "pauses p50_ns allocated_bytes_per_second", "0 ? ?");
}

static void a_full_container_is_a_finding(void)
{
    g_autoptr(SondeProfile) profile = sonde_profile_new();

    sonde_profile_add_gauge(profile, "cgroup_limit_bytes", 1, 1000 * MB);
    sonde_profile_add_gauge(profile, "cgroup_free_bytes", 1, 500 * MB);
    assert_view(profile, "findings", "", "finding", "");
    sonde_profile_add_gauge(profile, "cgroup_free_bytes", 2, 50 * MB);
    assert_view(profile, "findings", "", "finding", "full-container");
}

static void the_ledger_notes_its_total_and_limit(void)
{
    g_autoptr(SondeProfile) profile = sonde_profile_new();

    sonde_profile_add_gauge(profile, "ledger_heap_bytes", 1, 200 * MB);
    sonde_profile_add_gauge(profile, "ledger_unexplained_bytes", 1, 3 * MB);
    g_autoptr(SondeTable) unlimited = handmade_view(profile, "ledger", "");
    g_assert_cmpstr(sonde_table_note(unlimited), ==,
                    "The resident size is 203 MB. No cgroup limit on memory was found.");

    sonde_profile_add_gauge(profile, "cgroup_limit_bytes", 1, 500 * MB);
    sonde_profile_add_gauge(profile, "cgroup_free_bytes", 1, 250 * MB);
    g_autoptr(SondeTable) limited = handmade_view(profile, "ledger", "");
    g_assert_cmpstr(
        sonde_table_note(limited), ==,
        "The resident size is 203 MB. The container's limit is 500 MB, with 250 MB left.");
}

static void allocate(SondeProfile *profile, const char *stack, int64_t bytes)
{
    handmade_sample(profile, SONDE_MEASURE_ALLOC, "main", stack,
                    (SondeSample){.weight = bytes, .count = 1});
}

static void an_allocation_names_the_line_of_the_application(void)
{
    g_autoptr(SondeProfile) profile = sonde_profile_new();

    allocate(profile, "a.A.main:1;a.B.log:7;java.util.Arrays.copyOf:9", 40);
    allocate(profile, "a.A.main:1;a.A.draw:5;java.lang.String.concat:3;java.util.Arrays.copyOf:9",
             30);
    allocate(profile, "a.A.main:2;a.A.draw:5;java.util.Arrays.copyOf:9", 30);
    allocate(profile, "a.A.main:3", 20);
    allocate(profile, "start_thread;java.lang.Thread.run:4", 10);

    assert_view(profile, "allocations", "", "method bytes app_method app_line app_bytes app_place",
                "java.util.Arrays.copyOf 100 a.A.draw 5 60 A.draw:5 (60%), "
                "a.A.main 20 a.A.main 3 20 A.main:3, java.lang.Thread.run 10 ? ? ? ?");
}

static void assert_duration(int64_t seconds, const char *expected)
{
    g_autofree char *text =
        sonde_cell_format(SONDE_COLUMN_DURATION, (SondeCell){seconds * SONDE_SECOND});

    g_assert_cmpstr(text, ==, expected);
}

static void long_times_are_in_minutes(void)
{
    assert_duration(119, "119 s");
    assert_duration(997, "16.6 min");

    g_autofree char *later = sonde_time_left_sentence(997 * SONDE_SECOND);
    g_autofree char *now = sonde_time_left_sentence(0);
    g_assert_cmpstr(later, ==, "At this pace the heap is full in about 17 minutes.");
    g_assert_cmpstr(now, ==, "At this pace the heap may run out at any moment.");
}

/* How long an object that is born at that second lives. */
typedef double (*Lifetime)(double born);

enum {
    BASELINE = 13,
    CHECK = 20,
    END = 30
};

/* What the agent would report of one site that is sampled `rate` times a second. */
static SondeCensus *simulate(Lifetime lifetime, double rate)
{
    SondeCensus *census = g_malloc0(sizeof *census + sizeof *census->sites);
    SondeSurvivors *site = census->sites;
    double first = -1;

    *census = (SondeCensus){.checked_ns = CHECK * SONDE_SECOND,
                            .baseline_ns = BASELINE * SONDE_SECOND,
                            .end_ns = END * SONDE_SECOND,
                            .n_sites = 1};
    for (int i = 0; i < rate * CHECK; i++) {
        double born = (i + g_test_rand_double()) / rate, dies = born + lifetime(born);
        site->checked.baseline_bytes += born < BASELINE && dies > BASELINE ? MB : 0;
        if (born >= CHECK || dies <= CHECK)
            continue;
        first = first < 0 ? born : first;
        site->checked.samples++;
        site->checked.parts[(int)((born - first) / (CHECK - first) * SONDE_SURVIVOR_PARTS)] += MB;
        site->checked.new_bytes += born >= BASELINE ? MB : 0;
    }
    site->first_ns = (int64_t)(first * SONDE_SECOND);
    return census;
}

static double forever(double born)
{
    return 1e9;
}

static double leak_that_starts_late(double born)
{
    return born < 8 ? 0.1 : 1e9;
}

static double churn(double born)
{
    return 0.1;
}

static double cache_that_has_filled(double born)
{
    return born < 12 ? 1e9 : 0;
}

static double start_up_data_and_churn(double born)
{
    return born < 2 ? 1e9 : 1;
}

static double cache_that_drops_its_oldest(double born)
{
    return 12;
}

static double cache_that_drops_at_random(double born)
{
    return g_test_rand_double_range(0, 16);
}

static void only_steady_growth_is_accused(void)
{
    static const struct {
        Lifetime lifetime;
        unsigned n_leaks;
    } cases[] = {
        {forever, 1},
        {leak_that_starts_late, 1},
        {churn, 0},
        {cache_that_has_filled, 0},
        {start_up_data_and_churn, 0},
        {cache_that_drops_its_oldest, 0},
        {cache_that_drops_at_random, 0},
    };

    for (size_t i = 0; i < 100 * G_N_ELEMENTS(cases); i++) {
        double rate = g_test_rand_double_range(5, 100);
        g_autofree SondeCensus *census = simulate(cases[i / 100].lifetime, rate);
        g_autoptr(GArray) leaks = sonde_verdict_leaks(census);
        g_assert_cmpuint(leaks->len, ==, cases[i / 100].n_leaks);
        if (leaks->len)
            g_assert_cmpfloat_with_epsilon(
                g_array_index(leaks, SondeLeak, 0).bytes_per_minute / (60 * rate * MB), 1, 0.1);
    }
}

static unsigned count_suspects(const SondeCensus *census)
{
    g_autoptr(GArray) leaks = sonde_verdict_leaks(census);

    g_assert_true(!leaks->len || !g_array_index(leaks, SondeLeak, 0).is_confirmed);
    return leaks->len;
}

static void young_collections_only_raise_suspicion(void)
{
    g_autofree SondeCensus *census = simulate(forever, 10);
    SondeSurvivors *site = census->sites;

    *census = (SondeCensus){.survivors_ns = census->checked_ns,
                            .seen_baseline_ns = census->baseline_ns,
                            .end_ns = census->end_ns,
                            .n_sites = 1};
    site->seen = site->checked;
    site->checked = (SondeEvidence){};
    g_assert_cmpuint(count_suspects(census), ==, 0); /* all were in use at their collection */
    site->early_bytes = site->seen.samples * MB / 2;
    g_assert_cmpuint(count_suspects(census), ==, 1);
    site->lost_bytes = site->seen.samples * MB / 4;
    g_assert_cmpuint(count_suspects(census), ==, 0);

    /* A check has cleared it, and promoted garbage has piled up since. */
    site->lost_bytes = 0;
    census->checked_ns = 12 * SONDE_SECOND;
    census->baseline_ns = 6 * SONDE_SECOND;
    site->checked = (SondeEvidence){30, 30 * MB, 30 * MB, {30 * MB}};
    g_assert_cmpuint(count_suspects(census), ==, 0);
}

static const char *status_of(const SondeCensus *census)
{
    g_autoptr(GArray) leaks = sonde_verdict_leaks(census);

    if (!leaks->len)
        return "";
    return g_array_index(leaks, SondeLeak, 0).is_confirmed ? "confirmed" : "suspected";
}

static SondeCensus *proven_leak(void)
{
    SondeCensus *census = simulate(forever, 10);

    census->survivors_ns = census->reachable_ns = census->checked_ns;
    census->sites->first_ns = 0;
    census->sites->live_bytes = census->sites->checked.samples * MB;
    return census;
}

static void a_check_that_may_keep_garbage_confirms_nothing(void)
{
    g_autofree SondeCensus *census = proven_leak();

    g_assert_cmpstr(status_of(census), ==, "confirmed");
    census->reachable_ns = census->baseline_ns;
    g_assert_cmpstr(status_of(census), ==, "suspected");
}

static void nothing_young_is_accused(void)
{
    g_autofree SondeCensus *census = proven_leak();

    census->end_ns = 24 * SONDE_SECOND;
    g_assert_cmpstr(status_of(census), ==, "");
    census->end_ns = 25 * SONDE_SECOND;
    g_assert_cmpstr(status_of(census), ==, "confirmed");
    census->sites->first_ns = 6 * SONDE_SECOND;
    g_assert_cmpstr(status_of(census), ==, "");
}

static void a_batch_must_outgrow_the_one_before(void)
{
    static const struct {
        int first_s, life_s, most_mb; /* of what was lost; 200 MB have been born since second 0 */
        const char *status;
    } cases[] = {
        {-25, 25, 250, ""},          /* the batch before */
        {-10, 18, 100, ""},          /* likewise, while two more seem alive */
        {-25, 25, 50, "confirmed"},  /* a far smaller one */
        {-900, 2, 250, "confirmed"}, /* they used to die soon */
        {-1, 21, 900, "confirmed"},  /* only some leak, from the beginning on */
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree SondeCensus *census = proven_leak();
        census->sites->lost_first_ns = cases[i].first_s * SONDE_SECOND;
        census->sites->lost_life_ns = cases[i].life_s * SONDE_SECOND;
        census->sites->lost_most_bytes = cases[i].most_mb * MB;
        g_assert_cmpstr(status_of(census), ==, cases[i].status);
    }
}

static double leaks_a_third(double born)
{
    return (int)(born * 30) % 3 ? 1 : 1e9;
}

static void a_loose_baseline_leaves_a_partial_leak_suspected(void)
{
    g_autofree SondeCensus *partial = simulate(leaks_a_third, 30);
    g_autofree SondeCensus *cache = simulate(cache_that_drops_its_oldest, 30);

    partial->baseline_is_loose = cache->baseline_is_loose = 1;
    partial->sites->checked.baseline_bytes = cache->sites->checked.baseline_bytes =
        MB * 30 * BASELINE;
    g_assert_cmpuint(count_suspects(partial), ==, 1);
    g_assert_cmpuint(count_suspects(cache), ==, 0);
}

static void time_is_left_only_while_the_heap_rises(void)
{
    for (int slope = 0; slope <= 10; slope += 10) {
        g_autoptr(SondeProfile) profile = sonde_profile_new();
        g_autofree SondeCensus *census = simulate(forever, 10);
        g_autoptr(GArray) leaks = sonde_verdict_leaks(census);

        sonde_profile_cover(profile, (SondeRange){0, CHECK * SONDE_SECOND});
        sonde_profile_add_gauge(profile, "heap_limit_bytes", 0, 1000 * MB);
        for (int second = 1; second < CHECK; second++)
            add_pause(profile, second * SONDE_SECOND, 1, slope * MB * second, 0);
        int64_t left_ns = sonde_verdict_time_left(profile, leaks);
        g_assert_cmpint(slope ? (left_ns + SONDE_MS) / SONDE_SECOND : left_ns, ==,
                        slope ? 80 : SONDE_UNKNOWN);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/gc/statistics", percentiles_and_rates_are_exact);
    g_test_add_func("/gc/rates", a_rate_is_of_its_whole_range_or_unknown);
    g_test_add_func("/gc/old-rates", an_old_file_has_no_rate_for_its_beginning);
    g_test_add_func("/telemetry/unknown", what_was_not_read_is_unknown);
    g_test_add_func("/ledger/container", a_full_container_is_a_finding);
    g_test_add_func("/ledger/note", the_ledger_notes_its_total_and_limit);
    g_test_add_func("/allocations/application", an_allocation_names_the_line_of_the_application);
    g_test_add_func("/leaks/minutes", long_times_are_in_minutes);
    g_test_add_func("/leaks/verdict", only_steady_growth_is_accused);
    g_test_add_func("/leaks/suspicion", young_collections_only_raise_suspicion);
    g_test_add_func("/leaks/inexact-check", a_check_that_may_keep_garbage_confirms_nothing);
    g_test_add_func("/leaks/young", nothing_young_is_accused);
    g_test_add_func("/leaks/batch", a_batch_must_outgrow_the_one_before);
    g_test_add_func("/leaks/partial", a_loose_baseline_leaves_a_partial_leak_suspected);
    g_test_add_func("/leaks/time-left", time_is_left_only_while_the_heap_rises);
    return g_test_run();
}
