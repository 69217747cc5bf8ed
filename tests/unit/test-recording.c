/* From the agent's recorder, through its history and a file, to a profile. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sonde/profile.h>

#include "agent.h"
#include "flush.h"
#include "history.h"
#include "recording.h"
#include "scratch.h"

#define METHODS 40
#define THREADS 3

/* Weights by thread and by the top method. */
typedef int64_t Totals[THREADS][METHODS];

static uint32_t frame_of(int method)
{
    SondeDictionary *dictionary = sonde_recorder_dictionary();
    char name[16];

    snprintf(name, sizeof name, "m%d", method);
    uint32_t id = sonde_dictionary_method(dictionary, "shop.Cart", name, "()V", "Cart.java");
    return sonde_dictionary_frame(dictionary, id, method + 1, SONDE_FRAME_C2);
}

static void record_flushes(Totals totals, int flushes, int samples)
{
    SondeDictionary *dictionary = sonde_recorder_dictionary();

    for (int i = 1; i <= flushes * samples; i++) {
        int thread = g_test_rand_int_range(0, THREADS), top = g_test_rand_int_range(0, METHODS);
        uint32_t frames[] = {frame_of(top), frame_of(g_test_rand_int_range(0, METHODS))};
        SondeSample sample = {
            .time_ns = sonde_now_ns(),
            .weight = g_test_rand_int_range(1, 1000000),
            .count = 1,
            .thread = sonde_dictionary_thread(dictionary, &(SondeThread){thread + 1, "t", thread}),
            .stack = sonde_dictionary_stack(dictionary, frames, SONDE_COUNT(frames)),
        };
        totals[thread][top] += sample.weight;
        sonde_recorder_sample(SONDE_MEASURE_CPU, &sample);
        if (i % samples == 0)
            sonde_recorder_flush();
    }
}

/* Returns how many samples have lost their time. */
static size_t add_up(SondeProfile *profile, Totals totals)
{
    const SondeDictionary *dictionary = sonde_profile_dictionary(profile);
    size_t n, folded = 0;
    const SondeSample *samples = sonde_profile_samples(profile, SONDE_MEASURE_CPU, &n);

    memset(totals, 0, sizeof(Totals));
    for (size_t i = 0; i < n; i++) {
        SondeFrame top = dictionary->frames.items[dictionary->stacks.items[samples[i].stack].frame];
        g_autofree char *name = g_strdup_printf("shop.Cart.m%d", top.line - 1);
        g_assert_cmpstr(dictionary->methods.items[top.method].full_name, ==, name);
        totals[dictionary->threads.items[samples[i].thread].tid][top.line - 1] += samples[i].weight;
        folded += samples[i].time_ns == SONDE_TIME_FOLDED;
    }
    return folded;
}

static size_t check(SondeProfile *profile, Totals expected)
{
    Totals found;
    size_t folded = add_up(profile, found);

    g_assert_cmpmem(found, sizeof found, expected, sizeof found);
    return folded;
}

static int feed(void *profile, SondeBlock *block)
{
    SondeBlockView view = sonde_block_view(block);
    g_assert_true(sonde_profile_feed(profile, &view, nullptr));
    return 0;
}

static void catch_up(SondeProfile *profile)
{
    g_assert_cmpint(sonde_history_replay(sonde_profile_sequence(profile), feed, profile), ==, 0);
}

static void totals_outlive_their_detail(void)
{
    Totals totals = {};
    g_autoptr(SondeProfile) late = sonde_profile_new();

    sonde_recorder_reset();
    record_flushes(totals, 200, 200);
    catch_up(late);
    g_assert_cmpuint(check(late, totals), >, 0);
    g_assert_nonnull(sonde_profile_property(late, "detail_since_ns"));
    g_assert_cmpuint(sonde_history_bytes(), <, 100 << 10);
}

static void a_reader_that_returns_counts_nothing_twice(void)
{
    Totals totals = {};
    g_autoptr(SondeProfile) reader = sonde_profile_new();

    sonde_recorder_reset();
    for (int i = 0; i < 30; i++) {
        if (i % 10 == 9) {
            sonde_recorder_reset();
            memset(totals, 0, sizeof totals);
        }
        record_flushes(totals, g_test_rand_int_range(1, i % 3 ? 3 : 40), 200);
        catch_up(reader);
        check(reader, totals);
    }
}

static GBytes *record_file(Totals totals, int flushes, int samples)
{
    g_autofree char *path = scratch_path("whole.sonde");
    char *bytes;
    size_t size;

    sonde_recorder_reset();
    g_assert_cmpint(sonde_recording_create(path, nullptr), ==, 0);
    sonde_recording_begin();
    record_flushes(totals, flushes, samples);
    sonde_recording_end();
    g_assert_true(g_file_get_contents(path, &bytes, &size, nullptr));
    return g_bytes_new_take(bytes, size);
}

static SondeProfile *open_bytes(const void *bytes, size_t size, GError **error)
{
    g_autofree char *path = scratch_file("copy.sonde", bytes, (gssize)size);
    SondeProfile *profile = sonde_profile_load(path, nullptr, nullptr, error);

    unlink(path);
    return profile;
}

static size_t count_notes(SondeProfile *profile)
{
    size_t n;
    sonde_profile_notes(profile, &n);
    return n;
}

static void a_file_keeps_all_detail(void)
{
    Totals totals = {};
    g_autoptr(GBytes) file = record_file(totals, 100, 200);
    g_autoptr(SondeProfile) profile =
        open_bytes(g_bytes_get_data(file, nullptr), g_bytes_get_size(file), nullptr);

    g_assert_cmpuint(check(profile, totals), ==, 0);
    g_assert_cmpuint(count_notes(profile), ==, 0);
    g_assert_null(sonde_profile_property(profile, "detail_since_ns"));
}

static void a_bounded_file_keeps_its_newest_part_whole(void)
{
    g_autofree char *path = scratch_path("bounded.sonde");
    g_autofree char *next = g_strconcat(path, ".next", nullptr);
    Totals totals = {}, found;
    int64_t last_begin_ns = 0;
    int n_shrinks = 0;
    struct stat file;

    g_assert_cmpint(
        sonde_options_parse((SondeOptions *)sonde_agent_options(), "max-size=64k", nullptr), ==, 0);
    sonde_recorder_reset();
    g_assert_cmpint(sonde_recording_create(path, nullptr), ==, 0);
    sonde_recording_begin();
    for (int i = 0; i < 200; i++) {
        record_flushes(totals, 1, 200);
        sonde_recording_tend();
        g_autoptr(SondeProfile) profile = sonde_profile_load(path, nullptr, nullptr, nullptr);
        g_assert_cmpint(stat(path, &file), ==, 0);
        g_assert_cmpint(file.st_size, <=, 64 << 10);
        g_assert_true(!n_shrinks || file.st_size > 28 << 10);
        n_shrinks += sonde_profile_span(profile).begin_ns > last_begin_ns && i > 0;
        last_begin_ns = sonde_profile_span(profile).begin_ns;
    }
    sonde_recording_end();

    g_autoptr(SondeProfile) profile = sonde_profile_load(path, nullptr, nullptr, nullptr);
    g_assert_cmpint(n_shrinks, >, 1);
    g_assert_cmpuint(count_notes(profile), ==, 0);
    g_assert_cmpuint(add_up(profile, found), ==, 0);
    g_assert_false(g_file_test(next, G_FILE_TEST_EXISTS));
}

/* Harm may lose data, and must then say so. It never invents any. */
static void check_harmed(const uint8_t *bytes, size_t size, Totals whole)
{
    g_autoptr(GError) error = nullptr;
    g_autoptr(SondeProfile) profile = open_bytes(bytes, size, &error);
    Totals found;

    if (!profile) {
        g_assert_nonnull(strstr(error->message, "copy.sonde"));
        return;
    }
    add_up(profile, found);
    g_assert_true(count_notes(profile) || memcmp(found, whole, sizeof found) == 0);
    for (int i = 0; i < THREADS * METHODS; i++)
        g_assert_cmpint(found[i / METHODS][i % METHODS], <=, whole[i / METHODS][i % METHODS]);
}

static void a_harmed_file_gives_what_survived(void)
{
    Totals totals = {};
    size_t size;
    g_autofree uint8_t *bytes = g_bytes_unref_to_data(record_file(totals, 10, 20), &size);

    for (int i = 0; i < 150; i++) {
        size_t at = g_test_rand_int_range(0, (int)size);
        uint8_t flip = 1 << g_test_rand_int_range(0, 8);
        check_harmed(bytes, at, totals);
        bytes[at] ^= flip;
        check_harmed(bytes, size, totals);
        bytes[at] ^= flip;
    }

    g_autoptr(SondeProfile) unfinished = open_bytes(bytes, size - 1, nullptr);
    check(unfinished, totals);
    g_assert_cmpuint(count_notes(unfinished), ==, 1);
}

static void a_newer_format_asks_for_an_upgrade(void)
{
    g_autoptr(GError) error = nullptr;

    g_assert_null(open_bytes("\x89SONDE\r\n\x63\0\0\0", SONDE_FILE_HEADER_BYTES, &error));
    g_assert_nonnull(strstr(error->message, "version 99"));
    g_assert_nonnull(strstr(error->message, "Upgrade"));
}

int main(int argc, char **argv)
{
    SondeOptions options = {};

    scratch_test_init(&argc, &argv);
    g_assert_cmpint(sonde_recorder_init(), ==, 0);
    g_assert_cmpint(sonde_options_parse(&options, "history=32k", nullptr), ==, 0);
    sonde_history_configure(&options);
    sonde_options_clear(&options);

    g_test_add_func("/history/totals-outlive-their-detail", totals_outlive_their_detail);
    g_test_add_func("/history/a-reader-that-returns-counts-nothing-twice",
                    a_reader_that_returns_counts_nothing_twice);
    g_test_add_func("/file/keeps-all-detail", a_file_keeps_all_detail);
    g_test_add_func("/file/harmed-gives-what-survived", a_harmed_file_gives_what_survived);
    g_test_add_func("/file/newer-format-asks-for-an-upgrade", a_newer_format_asks_for_an_upgrade);
    g_test_add_func("/file/bounded-keeps-its-newest-part-whole",
                    a_bounded_file_keeps_its_newest_part_whole);
    return g_test_run();
}
