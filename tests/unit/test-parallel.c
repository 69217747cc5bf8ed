/* The threading piece, and a profile that threads share as they do in the window. These tests also
 * run under ThreadSanitizer. */
#include <sonde/parallel.h>
#include <sonde/print.h>
#include <sonde/view.h>

#include "scratch.h"

#define N_TASKS 200
#define N_READERS 3

static void add_one(void *task, void *unused)
{
    ++*(int *)task;
}

static void a_pool_runs_each_task_once(void)
{
    for (unsigned n_threads = 0; n_threads < 4; n_threads++) {
        SondePool *pool = sonde_pool_new("test", n_threads, add_one, nullptr);
        int runs[N_TASKS] = {};

        for (int i = 0; i < N_TASKS; i++)
            sonde_pool_add(pool, &runs[i]);
        sonde_pool_await(pool, &runs[N_TASKS / 2]);
        g_assert_cmpint(runs[N_TASKS / 2], ==, 1);
        sonde_pool_await_all(pool);
        for (int i = 0; i < N_TASKS; i++)
            g_assert_cmpint(runs[i], ==, 1);
        sonde_pool_free(pool);
    }
}

static void a_wait_ends_at_its_deadline(void)
{
    SondeLock lock = {};
    const int64_t deadline = g_get_monotonic_time() + 2000;
    int waits = 0;

    SONDE_HOLD(&lock);
    for (; g_get_monotonic_time() < deadline; waits++)
        sonde_lock_wait_until(&lock, deadline);
    g_assert_cmpint(waits, <, 5);
}

static char *print_view(SondeProfile *profile, const SondeView *view)
{
    g_autoptr(SondeQuery) query = sonde_query_new();
    g_autoptr(GError) error = nullptr;
    char *text;
    size_t size;

    sonde_query_set(query, "method", "Busy.hot");
    sonde_query_set(query, "class", "Customers$Customer");
    g_autoptr(SondeTable) table = sonde_view_run(view, profile, query, nullptr, &error);
    if (!table)
        return g_strdup(error->message);

    FILE *out = open_memstream(&text, &size);
    g_assert_true(sonde_table_print(table, &(SondePrintOptions){SONDE_PRINT_JSON, 20, 3}, out,
                                    nullptr, nullptr));
    fclose(out);
    return text;
}

typedef struct {
    SondeProfile *profile;
    size_t first_view;
    GPtrArray *texts; /* by view */
} Reader;

static void read_all_views(void *task, void *unused)
{
    Reader *reader = task;
    size_t n = 0;

    while (sonde_views[n])
        n++;
    reader->texts = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(reader->texts, (int)n);
    for (size_t i = reader->first_view; i < reader->first_view + n; i++)
        reader->texts->pdata[i % n] = print_view(reader->profile, sonde_views[i % n]);
}

static SondePool *start_readers(Reader *readers, SondeProfile *profile)
{
    SondePool *pool = sonde_pool_new("test", N_READERS, read_all_views, nullptr);

    for (int i = 0; i < N_READERS; i++) {
        readers[i] = (Reader){profile, g_test_rand_int_range(0, 25)};
        sonde_pool_add(pool, &readers[i]);
    }
    return pool;
}

static void threads_see_what_one_sees(const void *path)
{
    g_autoptr(SondeProfile) shared = sonde_profile_load(path, nullptr, nullptr, nullptr);
    g_autoptr(SondeProfile) own = sonde_profile_load(path, nullptr, nullptr, nullptr);
    Reader readers[N_READERS], alone = {own};

    /* This also has GLib look up the user's folders, which it does under a lock of its own. */
    read_all_views(&alone, nullptr);
    SondePool *pool = start_readers(readers, shared);
    sonde_pool_await_all(pool);
    sonde_pool_free(pool);
    for (int i = 0; i < N_READERS; i++) {
        for (unsigned view = 0; view < alone.texts->len; view++)
            g_assert_cmpstr(readers[i].texts->pdata[view], ==, alone.texts->pdata[view]);
        g_ptr_array_unref(readers[i].texts);
    }
    g_ptr_array_unref(alone.texts);
}

static void feed(SondeProfile *profile, GBytes *file)
{
    size_t size;
    const uint8_t *data = g_bytes_get_data(file, &size);
    SondeBlockView block;

    for (size_t at = SONDE_FILE_HEADER_BYTES;
         !sonde_block_parse(data + at, size - at, &block) && block.kind == SONDE_BLOCK_FLUSH;
         at += SONDE_BLOCK_HEADER_BYTES + block.size)
        g_assert_true(sonde_profile_feed(profile, &block, nullptr));
}

static size_t count_samples(SondeProfile *profile)
{
    size_t n;

    sonde_profile_samples(profile, SONDE_MEASURE_CPU, &n);
    return n;
}

static void a_profile_grows_while_it_is_read(const void *path)
{
    g_autoptr(GFile) place = g_file_new_for_path(path);
    g_autoptr(GBytes) file = g_file_load_bytes(place, nullptr, nullptr, nullptr);
    g_autoptr(SondeProfile) live = sonde_profile_new();
    g_autoptr(SondeProfile) saved = sonde_profile_load(path, nullptr, nullptr, nullptr);
    Reader readers[N_READERS];
    SondePool *pool = start_readers(readers, live);

    for (int i = 0; i < N_TASKS; i++) {
        sonde_profile_forget(live);
        feed(live, file);
        g_thread_yield();
    }
    sonde_pool_await_all(pool);
    sonde_pool_free(pool);
    for (int i = 0; i < N_READERS; i++)
        g_ptr_array_unref(readers[i].texts);
    g_assert_cmpuint(count_samples(live), ==, count_samples(saved));
}

int main(int argc, char **argv)
{
    static const char recording[] = "tests/formats/performance-1.sonde";

    g_setenv("SONDE_CACHE_LIMIT", "0", TRUE);
    scratch_test_init(&argc, &argv);
    g_test_add_func("/parallel/pool", a_pool_runs_each_task_once);
    g_test_add_func("/parallel/deadline", a_wait_ends_at_its_deadline);
    g_test_add_data_func("/parallel/recording", recording, threads_see_what_one_sees);
    g_test_add_data_func("/parallel/heap", "tests/formats/memory-1.sonde",
                         threads_see_what_one_sees);
    g_test_add_data_func("/parallel/live", recording, a_profile_grows_while_it_is_read);
    return g_test_run();
}
