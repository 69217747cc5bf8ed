#include <sonde/stretches.h>
#include <sonde/timeline.h>

static uint32_t add_thread(SondeProfile *profile, const char *name)
{
    SondeDictionary *dictionary = sonde_profile_edit_dictionary(profile);
    return sonde_dictionary_thread(dictionary, &(SondeThread){dictionary->threads.n, name});
}

static void add_sample(SondeProfile *profile, SondeMeasure measure, SondeSample sample,
                       const char *label)
{
    SondeDictionary *dictionary = sonde_profile_edit_dictionary(profile);
    uint32_t method = sonde_dictionary_method(dictionary, "shop.Cart", "add", "()V", nullptr);

    sample.label = sonde_dictionary_string(dictionary, label);
    sample.stack = sonde_dictionary_push(
        dictionary, 0, sonde_dictionary_frame(dictionary, method, 7, SONDE_FRAME_JAVA));
    sonde_profile_add_samples(profile, measure, &sample, 1);
}

static SondeTable *run(SondeProfile *profile, const char *view, SondeRange range)
{
    g_autoptr(SondeQuery) query = sonde_query_new();
    sonde_query_set_range(query, range);
    return sonde_view_run(sonde_view_find(view, nullptr), profile, query, nullptr, nullptr);
}

static SondeCell cell(SondeTable *table, unsigned row, const char *column)
{
    return sonde_table_row(table, nullptr, row)->cells[sonde_table_find_column(table, column)];
}

static void pools_differ_in_their_last_number(void)
{
    static const char *const pairs[][2] = {
        {"http-nio-8080-exec-12", "http-nio-8080-exec-*"},
        {"pool-2-thread-1", "pool-2-thread-*"},
        {"GC Thread#3", "GC Thread#*"},
        {"worker 7 (idle)", "worker * (idle)"},
        {"C2 CompilerThread0", "C2 CompilerThread*"},
        {"G1 Service", "G1 Service"},
        {"main", "main"},
        {"", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_autofree char *pool = sonde_pool_name(pairs[i][0]);
        g_assert_cmpstr(pool, ==, pairs[i][1]);
    }
}

static void add_random_life(SondeProfile *profile, const char *name)
{
    uint32_t thread = add_thread(profile, name);
    int64_t time_ns = g_test_rand_int_range(0, 100000);

    for (int n = g_test_rand_int_range(1, 400); n > 0; n--) {
        int64_t length_ns = g_test_rand_int_range(1, 5000);
        add_sample(profile, SONDE_MEASURE_WALL, (SondeSample){time_ns, length_ns, 1, thread},
                   sonde_state_names[g_test_rand_int_range(0, SONDE_N_STATES)]);
        time_ns += length_ns + (n % 50 ? 0 : 3000);
    }
}

/* The view adds up every sample, and the lanes skip most of them. */
static void a_pool_s_lane_agrees_with_the_totals_over_any_range(void)
{
    g_autoptr(SondeProfile) profile = sonde_profile_new();
    g_autoptr(SondeQuery) query = sonde_query_new();

    for (int i = 0; i < 5; i++)
        add_random_life(profile, "worker");
    g_autoptr(SondeLanes) lanes = sonde_lanes_new(profile, query, nullptr, nullptr);
    g_assert_cmpuint(lanes->lanes->len, ==, 1);

    for (int trial = 0; trial < 200; trial++) {
        int64_t begin_ns = g_test_rand_int_range(0, 600000),
                step_ns = g_test_rand_int_range(1, 90000);
        SondeMix mixes[3];
        sonde_lane_mix(lanes->lanes->pdata[0], (SondeRange){begin_ns, begin_ns + 3 * step_ns}, 3,
                       mixes);

        g_autoptr(SondeTable) totals =
            run(profile, "threads", (SondeRange){begin_ns + 2 * step_ns, begin_ns + 3 * step_ns});
        for (int state = 0; state < SONDE_N_STATES; state++) {
            g_autofree char *column = g_strconcat(sonde_state_names[state], "_ns", nullptr);
            int64_t ns = sonde_table_count(totals, nullptr) ? cell(totals, 0, column).number : 0;
            g_assert_cmpfloat_with_epsilon(mixes[2].threads[state], (double)ns / step_ns, 1e-5);
        }
    }
}

static void absurd_times_do_no_harm(void)
{
    static const int64_t numbers[] = {INT64_MIN, INT64_MIN + 1, -1, 0, 1, INT64_MAX - 1, INT64_MAX};
    static const char *const views[] = {"threads", "timeline",   "locks",          "lock-stacks",
                                        "blame",   "exceptions", "exception-rate", "findings"};
    g_autoptr(SondeProfile) profile = sonde_profile_new();
    g_autoptr(SondeQuery) query = sonde_query_new();
    uint32_t thread = add_thread(profile, "main");
    size_t n = G_N_ELEMENTS(numbers);

    for (size_t i = 0; i < n * n * SONDE_N_MEASURES; i++)
        add_sample(profile, i / n / n, (SondeSample){numbers[i % n], numbers[i / n % n], 1, thread},
                   "blocked");
    for (size_t i = 0; i < G_N_ELEMENTS(views); i++) {
        g_autoptr(SondeTable) table = run(profile, views[i], SONDE_RANGE_ALL);
        g_assert_nonnull(table);
    }
    g_autoptr(SondeLanes) lanes = sonde_lanes_new(profile, query, nullptr, nullptr);
    SondeMix mix;
    sonde_lane_mix(lanes->lanes->pdata[0], (SondeRange){0, 100}, 1, &mix);
    g_assert_cmpfloat(mix.threads[SONDE_STATE_BLOCKED], >=, 1);
}

static void waits_without_events_have_no_owner(void)
{
    g_autoptr(SondeProfile) profile = sonde_profile_new();

    add_sample(profile, SONDE_MEASURE_LOCKS,
               (SondeSample){SONDE_TIME_FOLDED, 500, 2, add_thread(profile, "main")}, "shop.Cart");
    g_autoptr(SondeTable) table = run(profile, "locks", SONDE_RANGE_ALL);
    g_assert_cmpint(cell(table, 0, "wait_ns").number, ==, 500);
    g_assert_cmpstr(cell(table, 0, "waiter").text, ==, "main");
    g_assert_null(cell(table, 0, "owner").text);
}

/* A minute of a program whose troubles grow with `level`. */
static char *findings_at(int64_t level)
{
    g_autoptr(SondeProfile) profile = sonde_profile_new();
    uint32_t thread = add_thread(profile, "main");
    GString *names = g_string_new(nullptr);

    for (int64_t second = 0; second < 60; second++) {
        int64_t time_ns = second * SONDE_SECOND;
        add_sample(profile, SONDE_MEASURE_LOCKS,
                   (SondeSample){time_ns, level * 20 * SONDE_MS, 1, thread}, "shop.Cart");
        add_sample(profile, SONDE_MEASURE_EXCEPTIONS,
                   (SondeSample){time_ns, level * 100, level * 100, thread}, "shop.Oops");
        sonde_profile_add_gauge(profile, "cpu_periods", time_ns, second * 100);
        sonde_profile_add_gauge(profile, "throttled_periods", time_ns, second * level);
        sonde_profile_add_gauge(profile, "throttled_ns", time_ns, second * level * SONDE_MS);
    }
    sonde_profile_cover(profile, (SondeRange){0, 60 * SONDE_SECOND});
    g_autoptr(SondeTable) table = run(profile, "findings", SONDE_RANGE_ALL);
    for (unsigned i = 0; i < sonde_table_count(table, nullptr); i++)
        g_string_append_printf(names, "%s ", cell(table, i, "finding").text);
    return g_string_free(names, FALSE);
}

static void only_real_trouble_is_a_finding(void)
{
    g_autofree char *healthy = findings_at(1), *troubled = findings_at(50);

    g_assert_cmpstr(healthy, ==, "");
    g_assert_cmpstr(troubled, ==, "hot-lock throttling exception-storm ");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/threads/pools", pools_differ_in_their_last_number);
    g_test_add_func("/threads/lanes", a_pool_s_lane_agrees_with_the_totals_over_any_range);
    g_test_add_func("/threads/absurd", absurd_times_do_no_harm);
    g_test_add_func("/threads/no-owner", waits_without_events_have_no_owner);
    g_test_add_func("/threads/findings", only_real_trouble_is_a_finding);
    return g_test_run();
}
