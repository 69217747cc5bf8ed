#include <math.h>

#include <sonde/compare.h>

#include "handmade.h"
#include "viewer/analysis/compare/statistics.h"

#define TRIALS 400
#define LIMIT_PERCENT 10

static GPtrArray *new_runs(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)sonde_profile_unref);
}

static SondeProfile *add_run(GPtrArray *runs)
{
    g_ptr_array_add(runs, sonde_profile_new());
    return runs->pdata[runs->len - 1];
}

/* The first half of the runs is before. */
static SondeComparison *compare(GPtrArray *runs, const char *view, const char *options,
                                GError **error)
{
    g_autoptr(SondeQuery) query = handmade_query(options);
    SondeProfile **profiles = (SondeProfile **)runs->pdata;
    size_t half = runs->len / 2;

    return sonde_comparison_new(sonde_view_find(view, nullptr), profiles, half, profiles + half,
                                runs->len - half, query, nullptr, error);
}

static SondeTable *diff(GPtrArray *runs, const char *view, const char *options)
{
    g_autoptr(SondeComparison) comparison = compare(runs, view, options, nullptr);
    return sonde_comparison_table(comparison);
}

static void trees_join_by_path_and_stable_name(void)
{
    g_autoptr(GPtrArray) runs = new_runs();
    SondeProfile *before = add_run(runs), *after = add_run(runs);

    handmade_cpu(before, "a.A.main;a.A$$Lambda$1/0x0000000800c03000.run", 2);
    handmade_cpu(before, "a.A.main;a.A.gone", 4);
    handmade_cpu(after, "a.A.main;a.A$$Lambda$7/0x0000000800d00000.run", 3);
    handmade_cpu(after, "a.A.main;a.A.fresh", 9);

    g_autoptr(SondeTable) tree = diff(runs, "tree", "");
    assert_rows(
        tree, "method time_ns_before time_ns_after time_ns_delta",
        "a.A.main 60 120 60 [a.A.fresh 0 90 90, a.A.gone 40 0 -40, a.A$$Lambda.run 20 30 10]");
    g_autoptr(SondeTable) shares = diff(runs, "methods", "normalize search=main");
    assert_rows(shares, "time_ns_delta share_before share_after", "0 100 100");
    g_autoptr(SondeTable) summary = diff(runs, "summary", "");
    assert_rows(summary, "key value_delta", "duration_ns 0, cpu_samples 6, cpu_ns 60");
}

static void each_run_has_its_own_range(void)
{
    const SondeRange ranges[] = {{0, 5}, {5, 10}};
    g_autoptr(SondeProfile) profile = sonde_profile_new();
    g_autoptr(SondeQuery) query = sonde_query_new();

    handmade_sample(profile, SONDE_MEASURE_CPU, "main", "a.A.work", (SondeSample){1, 30, 1});
    handmade_sample(profile, SONDE_MEASURE_CPU, "main", "a.A.work", (SondeSample){7, 40, 1});
    g_autoptr(SondeComparison) comparison = sonde_comparison_of_ranges(
        sonde_view_find("methods", nullptr), (SondeProfile *[]){profile, profile}, ranges, 1, 2,
        query, nullptr, nullptr);
    g_autoptr(SondeTable) table = sonde_comparison_table(comparison);
    assert_rows(table, "time_ns_before time_ns_after", "30 40");
}

static void the_interval_is_welchs(void)
{
    static const int counts[] = {100, 110, 120, 150, 160, 170};
    g_autoptr(GPtrArray) runs = new_runs();

    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        handmade_cpu(add_run(runs), "a.A.work", counts[i]);

    /* Equal variances of 100² and 4 degrees of freedom: 2.776 × 100 × √(2/3) = 227. */
    g_autoptr(SondeTable) table = diff(runs, "methods", "");
    assert_rows(table, "time_ns_delta time_ns_low time_ns_high significant", "500 273 727 1");
    g_assert_cmpfloat_with_epsilon(sonde_t_quantile(6), 2.447, 0.005);
    g_assert_cmpfloat_with_epsilon(sonde_t_quantile(30), 2.042, 0.005);
}

static void unlike_things_are_refused(void)
{
    g_autoptr(GPtrArray) runs = new_runs();
    const char *const cases[][3] = {{"methods", "", "different things"},
                                    {"methods", "measure=cpu", "after has no data"},
                                    {"telemetry", "", "no match"}};

    handmade_cpu(add_run(runs), "a.A.work", 1);
    handmade_sample(add_run(runs), SONDE_MEASURE_TRACED, "main", "a.A.work",
                    (SondeSample){0, 1, 1});
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = nullptr;
        g_assert_null(compare(runs, cases[i][0], cases[i][1], &error));
        g_assert_nonnull(strstr(error->message, cases[i][2]));
    }
}

static double normal(void)
{
    return sqrt(-2 * log(1 - g_test_rand_double())) * cos(2 * G_PI * g_test_rand_double());
}

typedef struct {
    SondeMeasure measure;
    const char *options;
    unsigned runs; /* a side */
    double spread; /* between runs */
    int samples;
} Trial;

/* A run varies as a whole, and its samples are counted with Poisson's noise. */
static bool raises_alarm(const Trial *trial, double growth)
{
    g_autoptr(GPtrArray) runs = new_runs();
    bool over = false;

    while (runs->len < 2 * trial->runs) {
        double mean = trial->samples * exp(trial->spread * normal()) *
                      (runs->len < trial->runs ? 1 : 1 + growth);
        int64_t count = llround(mean + sqrt(mean) * normal());
        handmade_sample(add_run(runs), trial->measure, "main", "a.A.main;a.A.work",
                        (SondeSample){0, count * 1000, count});
    }
    g_autoptr(SondeComparison) comparison = compare(runs, "tree", trial->options, nullptr);
    g_autofree char *verdict = sonde_comparison_judge(comparison, LIMIT_PERCENT, &over, nullptr);
    g_assert_nonnull(verdict);
    return over;
}

static int count_alarms(const Trial *trial, double growth)
{
    int alarms = 0;

    for (int i = 0; i < TRIALS; i++)
        alarms += raises_alarm(trial, growth);
    g_test_message("%u runs, spread %g, %d samples, growth %g: %d alarms in %d", trial->runs,
                   trial->spread, trial->samples, growth, alarms, TRIALS);
    return alarms;
}

static void the_limit_seldom_errs_either_way(void)
{
    static const Trial trials[] = {{SONDE_MEASURE_CPU, "", 5, 0.04, 1000},
                                   {SONDE_MEASURE_CPU, "method=A.work", 3, 0.02, 2000},
                                   {SONDE_MEASURE_CPU, "", 10, 0.08, 500},
                                   {SONDE_MEASURE_CPU, "", 1, 0, 2000},
                                   {SONDE_MEASURE_ALLOC, "", 5, 0.04, 1000}};

    for (size_t i = 0; i < G_N_ELEMENTS(trials); i++) {
        g_assert_cmpint(count_alarms(&trials[i], 0), <=, TRIALS / 20);
        g_assert_cmpint(count_alarms(&trials[i], 2 * LIMIT_PERCENT / 100.0), >=, TRIALS * 19 / 20);
    }
}

static void great_noise_raises_few_alarms(void)
{
    g_assert_cmpint(count_alarms(&(Trial){SONDE_MEASURE_CPU, "", 3, 0.3, 200}, 0), <=, TRIALS / 20);
    g_assert_cmpint(count_alarms(&(Trial){SONDE_MEASURE_CPU, "", 1, 0, 40}, 0), <=, TRIALS / 20);
}

static void a_mistyped_row_does_not_pass(void)
{
    g_autoptr(GPtrArray) runs = new_runs();
    g_autoptr(GError) error = nullptr;
    bool over;

    handmade_cpu(add_run(runs), "a.A.work", 100);
    handmade_cpu(add_run(runs), "a.A.work", 900);
    g_autoptr(SondeComparison) comparison = compare(runs, "methods", "method=wrok", nullptr);
    g_assert_null(sonde_comparison_judge(comparison, LIMIT_PERCENT, &over, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/compare/join", trees_join_by_path_and_stable_name);
    g_test_add_func("/compare/ranges", each_run_has_its_own_range);
    g_test_add_func("/compare/interval", the_interval_is_welchs);
    g_test_add_func("/compare/unlike", unlike_things_are_refused);
    g_test_add_func("/compare/limit", the_limit_seldom_errs_either_way);
    g_test_add_func("/compare/great-noise", great_noise_raises_few_alarms);
    g_test_add_func("/compare/mistyped-row", a_mistyped_row_does_not_pass);
    return g_test_run();
}
