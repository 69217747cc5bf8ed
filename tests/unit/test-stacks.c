#include <sonde/activity.h>
#include <sonde/stacks.h>

#include "handmade.h"

#define TIMES "method time_ns own_ns"

static SondeProfile *shop(void)
{
    SondeProfile *profile = sonde_profile_new();

    handmade_cpu(profile, "s.A.main:1;s.A.sort:5;java.util.List.sort;java.util.Tim.merge", 4);
    handmade_cpu(profile, "s.A.main:2;s.B.save:7;java.io.File.write;write", 3);
    handmade_cpu(profile, "s.A.main:2;s.B.save:8", 2);
    handmade_sample(profile, SONDE_MEASURE_CPU, "gc", "mark", (SondeSample){100, 10, 1});
    return profile;
}

static void filters_do_what_they_say(void)
{
    g_autoptr(SondeProfile) p = shop();

    assert_view(p, "tree", "focus=B.save", TIMES,
                "s.B.save 50 20 [java.io.File.write 30 0 [write 30 30]]");
    assert_view(p, "tree", "hide=sort hide=mark hide=java.io.*", TIMES,
                "s.A.main 20 0 [s.B.save 20 20]");
    assert_view(p, "tree", "package=s", TIMES, "s.A.main 90 0 [s.B.save 50 50, s.A.sort 40 40]");
    assert_view(p, "tree", "fold thread=ma*", TIMES,
                "s.A.main 90 0 [s.B.save 50 20 [java.io.File.write 30 30], "
                "s.A.sort 40 0 [java.util.List.sort 40 40]]");
    assert_view(p, "tree", "frames=native", TIMES, "write 30 30, mark 10 10");
    assert_view(p, "tree", "frames=java search=FILE", TIMES,
                "s.A.main 30 0 [s.B.save 30 0 [java.io.File.write 30 30]]");
    assert_view(p, "methods", "search=sort", TIMES, "java.util.List.sort 40 0, s.A.sort 40 0");
    assert_view(p, "lines", "method=save", "line time_ns own_ns", "7 30 0, 8 20 20");
    assert_view(p, "tree", "by-thread hide=s.A.sort hide=java.io.File.write", TIMES,
                "main 20 0 [s.A.main 20 0 [s.B.save 20 20]], gc 10 0 [mark 10 10]");
}

static void an_exact_name_stands_for_nothing_else(void)
{
    g_autoptr(SondeProfile) profile = shop();

    assert_view(profile, "methods", "method=write", "method", "write");
    g_autoptr(SondeTable) ambiguous = handmade_view(profile, "callers", "method=sort");
    g_assert_nonnull(strstr(sonde_table_note(ambiguous), "several methods"));
}

static void an_empty_view_says_why(void)
{
    g_autoptr(SondeProfile) profile = shop();
    g_autoptr(SondeTable) filtered = handmade_view(profile, "tree", "thread=nobody");
    g_autoptr(SondeTable) unrecorded = handmade_view(profile, "methods", "measure=alloc");

    g_assert_nonnull(strstr(sonde_table_note(filtered), "nobody"));
    g_assert_nonnull(strstr(sonde_table_note(unrecorded), "“alloc”"));
}

static void traced_calls_belong_to_the_top_frame(void)
{
    g_autoptr(SondeProfile) p = sonde_profile_new();
    const SondeMeasure traced = SONDE_MEASURE_TRACED;

    handmade_sample(p, traced, "main", "a.A.main", (SondeSample){0, 5, 1});
    handmade_sample(p, traced, "main", "a.A.main;a.A.fib", (SondeSample){0, 10, 1});
    handmade_sample(p, traced, "main", "a.A.main;a.A.fib;a.A.fib", (SondeSample){0, 20, 2});
    handmade_sample(p, traced, "main", "a.A.main;a.A.fib;a.A.fib:9", (SondeSample){0, 30, 70});

    assert_view(p, "methods", "", "method time_ns calls average_ns",
                "a.A.main 65 1 65, a.A.fib 60 3 20");
    assert_view(p, "lines", "", "line time_ns hits", "9 30 70");
    assert_view(p, "callers", "method=fib", "method time_ns calls",
                "a.A.main 60 1, a.A.fib 50 2 [a.A.main 50 2]");
    assert_view(p, "methods", "package=a.A.main", "method time_ns calls", "a.A.main 65 1");
}

static void counted_calls_have_no_time(void)
{
    g_autoptr(SondeProfile) profile = sonde_profile_new();
    uint32_t counted = sonde_dictionary_string(sonde_profile_edit_dictionary(profile), "counted");

    handmade_sample(profile, SONDE_MEASURE_TRACED, "all", "a.A.few",
                    (SondeSample){0, 0, 2, .label = counted});
    handmade_sample(profile, SONDE_MEASURE_TRACED, "all", "a.A.many",
                    (SondeSample){0, 0, 9, .label = counted});
    assert_view(profile, "methods", "", "method time_ns calls", "a.A.many ? 9, a.A.few ? 2");
}

#define N_STACKS 60

typedef struct {
    char *stacks[N_STACKS]; /* ";a;b;" */
    int64_t counts[N_STACKS];
} Truth;

/* Few names and deep stacks give much recursion. */
static SondeProfile *random_profile(Truth *truth)
{
    SondeProfile *profile = sonde_profile_new();

    for (int i = 0; i < N_STACKS; i++) {
        GString *stack = g_string_new(nullptr);
        for (int depth = g_test_rand_int_range(1, 8); depth > 0; depth--)
            g_string_append_printf(stack, "%s%c", stack->len ? ";" : "",
                                   g_test_rand_int_range('a', 'e'));
        truth->counts[i] = g_test_rand_int_range(1, 100);
        handmade_sample(profile, SONDE_MEASURE_CPU, i % 2 ? "odd" : "even", stack->str,
                        (SondeSample){i * SONDE_SECOND, truth->counts[i], truth->counts[i]});
        truth->stacks[i] = g_strconcat("^;", stack->str, ";$", nullptr);
        g_string_free(stack, TRUE);
    }
    return profile;
}

static int64_t samples_with(const Truth *truth, const char *part)
{
    int64_t sum = 0;

    for (int i = 0; i < N_STACKS; i++)
        sum += strstr(truth->stacks[i], part) ? truth->counts[i] : 0;
    return sum;
}

/* Each row has the samples whose stack holds its path, which grows from `start` up or down. */
static void check_paths(const Truth *truth, SondeProfile *profile, const char *view,
                        const char *options, const char *start, bool upwards)
{
    g_autoptr(SondeTable) table = handmade_view(profile, view, options);
    int time = sonde_table_find_column(table, "time_ns"), rows = 0;

    for (SondeWalk walk = {.forget = true}; sonde_table_walk(table, &walk); rows++) {
        g_autoptr(GString) path = g_string_new(start);
        for (const SondeRow *row = walk.row; row; row = row->parent) {
            g_autofree char *step = g_strdup_printf(upwards ? ";%s" : "%s;", row->cells[0].text);
            g_string_insert(path, upwards ? path->len - strlen(start) : strlen(start), step);
        }
        g_assert_cmpint(walk.row->cells[time].number, ==, samples_with(truth, path->str));
    }
    g_assert_cmpint(rows, >, 0);
}

static void views_agree_with_counting_by_hand(void)
{
    for (int round = 0; round < 30; round++) {
        Truth truth;
        g_autoptr(SondeProfile) profile = random_profile(&truth);

        check_paths(&truth, profile, "methods", "", ";", false);
        check_paths(&truth, profile, "tree", "", "^;", false);
        check_paths(&truth, profile, "tree", "invert", ";$", true);
        check_paths(&truth, profile, "callees", "method=a", ";a;", false);
        check_paths(&truth, profile, "callers", "method=a", ";a;", true);

        g_autoptr(SondeQuery) query = handmade_query("bins=16 focus=b");
        g_autoptr(SondeActivity) activity = sonde_activity_new(profile, query, nullptr, nullptr);
        g_assert_cmpuint(activity->n_bins, <=, 16);
        g_assert_cmpint(activity->all.total, ==, samples_with(&truth, ";b;"));
        g_assert_cmpint(activity->tracks[0].total + activity->tracks[1].total, ==,
                        activity->all.total);
        for (int i = 0; i < N_STACKS; i++)
            g_free(truth.stacks[i]);
    }
}

static void generated_names_lose_what_varies(void)
{
    static const char *const cases[][2] = {
        {"a.B$$Lambda$14/0x0000000800c03000.run", "a.B$$Lambda.run"},
        {"a.B$$Lambda/0x00007f3c58000a00.run", "a.B$$Lambda.run"},
        {"a.B$$Lambda$1/834600351.run", "a.B$$Lambda.run"},
        {"a.B$$Lambda$14+0x0000000800c03000.1234567.run", "a.B$$Lambda.run"},
        {"a.B$$Lambda.0x0000000800c03000[]", "a.B$$Lambda[]"},
        {"java.lang.invoke.LambdaForm$MH/0x0000000800c01400.invoke",
         "java.lang.invoke.LambdaForm$MH.invoke"},
        {"java.lang.invoke.LambdaForm$DMH/925858445.invoke",
         "java.lang.invoke.LambdaForm$DMH.invoke"},
        {"jdk.proxy2.$Proxy12.find", "$Proxy.find"},
        {"com.sun.proxy.$Proxy7.find", "$Proxy.find"},
        {"sun.reflect.GeneratedMethodAccessor41.invoke",
         "sun.reflect.GeneratedMethodAccessor.invoke"},
        {"a.B$$EnhancerBySpringCGLIB$$5f1a3c.get", "a.B$$EnhancerBySpringCGLIB.get"},
        {"a.B$HibernateProxy$Xy12abCD.get", "a.B$HibernateProxy.get"},
        {"a.B.lambda$main$0", nullptr},
        {"a.B$1.run", nullptr},
        {"a.Base64$Encoder.encode0", nullptr},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *stable = sonde_stable_name(cases[i][0]);
        g_assert_cmpstr(stable, ==, cases[i][1]);
    }
}

static void spend(SondeProfile *profile, const char *stack, int second, int64_t samples)
{
    handmade_sample(profile, SONDE_MEASURE_CPU, "main", stack,
                    (SondeSample){second * SONDE_SECOND, samples * 10 * SONDE_MS, samples});
}

static void only_a_busy_and_lopsided_program_has_a_dominant_method(void)
{
    g_autoptr(SondeProfile) profile = sonde_profile_new();
    g_autoptr(SondeProfile) idle = sonde_profile_new();

    /* Sampling starts after an hour. */
    for (int i = 0; i < 4; i++)
        spend(profile, (const char *[]){"a.A.one", "a.A.two", "a.A.three", "compile"}[i], 3600,
              100);
    assert_view(profile, "findings", "", "finding", "");
    spend(profile, "a.A.one;a.A.copy;memcpy", 3601, 400);
    assert_view(profile, "findings", "", "text", "a.A.copy takes 50% of the CPU time.");

    for (int second = 0; second < 100; second++)
        spend(idle, "a.A.poll", second, 2);
    assert_view(idle, "findings", "", "finding", "");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/stacks/filters", filters_do_what_they_say);
    g_test_add_func("/stacks/exact-name", an_exact_name_stands_for_nothing_else);
    g_test_add_func("/stacks/empty-view", an_empty_view_says_why);
    g_test_add_func("/stacks/traced-calls", traced_calls_belong_to_the_top_frame);
    g_test_add_func("/stacks/counted-calls", counted_calls_have_no_time);
    g_test_add_func("/stacks/agree-with-counting", views_agree_with_counting_by_hand);
    g_test_add_func("/stacks/generated-names", generated_names_lose_what_varies);
    g_test_add_func("/findings/dominant-method",
                    only_a_busy_and_lopsided_program_has_a_dominant_method);
    return g_test_run();
}
