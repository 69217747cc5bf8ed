#include <glib.h>
#include <pthread.h>

#include "vm/queue.h"

#define WRITERS 6
#define RECORDS 20000

typedef struct {
    uint32_t writer, number;
    uint8_t filling[];
} Record;

static SondeQueue queue;
static atomic_int n_finished;
static bool was_read[WRITERS][RECORDS];

static size_t filling_bytes(uint32_t number)
{
    return number % 97 ? number % 300 : number;
}

static void *write_records(void *writer)
{
    for (uint32_t number = 0; number < RECORDS; number++) {
        SondeWrite write;
        Record *record = sonde_queue_begin(&queue, sizeof *record + RECORDS, &write);
        if (!record)
            continue;
        *record = (Record){GPOINTER_TO_UINT(writer), number};
        memset(record->filling, (uint8_t)number, filling_bytes(number));
        sonde_queue_commit(&write, sizeof *record + filling_bytes(number));
    }
    n_finished++;
    return nullptr;
}

static void read_record(const void *bytes, size_t size, void *n_read)
{
    const Record *record = bytes;
    size_t filling = filling_bytes(record->number);

    g_assert_cmpuint(size, ==, sizeof *record + filling);
    g_assert_true(!filling || record->filling[filling - 1] == (uint8_t)record->number);
    g_assert_false(was_read[record->writer][record->number]);
    was_read[record->writer][record->number] = true;
    ++*(uint64_t *)n_read;
}

static void each_record_is_read_once_or_counted_as_lost(void)
{
    pthread_t writers[WRITERS];
    uint64_t n_read = 0;

    for (unsigned i = 0; i < WRITERS; i++)
        g_assert_cmpint(pthread_create(&writers[i], nullptr, write_records, GUINT_TO_POINTER(i)),
                        ==, 0);
    while (n_finished < WRITERS)
        sonde_queue_drain(&queue, read_record, &n_read);
    for (int i = 0; i < WRITERS; i++)
        pthread_join(writers[i], nullptr);
    sonde_queue_drain(&queue, read_record, &n_read);

    g_assert_cmpuint(n_read, >, 0);
    g_assert_cmpuint(n_read + sonde_queue_take_lost(&queue), ==, (uint64_t)WRITERS * RECORDS);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/queue/each-record-is-read-once-or-counted-as-lost",
                    each_record_is_read_once_or_counted_as_lost);
    return g_test_run();
}
