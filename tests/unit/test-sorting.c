/* Tables sort as a plain comparison would have them, at every size. */
#include <math.h>

#include <sonde/table.h>

enum {
    NUMBER,
    REAL,
    TEXT,
    N_COLUMNS
};

static const SondeColumn columns[] = {{"number", "", SONDE_COLUMN_COUNT},
                                      {"real", "", SONDE_COLUMN_REAL},
                                      {"text", "", SONDE_COLUMN_TEXT}};

/* A row's tag is its first place. */
static SondeTable *random_table(int n)
{
    SondeTable *table = sonde_table_new("random", columns, N_COLUMNS);

    for (int i = 0; i < n; i++) {
        SondeRow *row = sonde_table_add(table, nullptr);
        const int64_t value =
            g_test_rand_int_range(-9, 9) * (INT64_C(1) << g_test_rand_int_range(0, 50));
        row->tag = i;
        if (g_test_rand_int_range(0, 10) == 0)
            continue;
        row->cells[NUMBER].number = value;
        row->cells[REAL].real = (double)value / (g_test_rand_bit() ? 7 : -7);
        row->cells[TEXT].text = sonde_table_printf(table, "%c%d", "aAbB"[i % 4], (int)(value % 5));
    }
    return table;
}

static int compare(const SondeRow *a, const SondeRow *b, unsigned column, int sign, bool by_size)
{
    const SondeColumnType type = columns[column].type;
    const SondeCell x = a->cells[column], y = b->cells[column];

    if (!sonde_cell_is_known(type, x) || !sonde_cell_is_known(type, y))
        return sonde_cell_is_known(type, y) - sonde_cell_is_known(type, x);
    if (column == TEXT)
        return sign * g_ascii_strcasecmp(x.text, y.text);

    const double first = sonde_cell_value(type, x), second = sonde_cell_value(type, y);
    const double difference = by_size ? fabs(first) - fabs(second) : first - second;
    return sign * ((difference > 0) - (difference < 0));
}

static void check(int n, unsigned column, int sign, bool by_size)
{
    g_autoptr(SondeTable) table = random_table(n);

    if (by_size)
        sonde_table_sort_by_size(table, column);
    else
        sonde_table_sort(table, column, sign < 0);
    for (int i = 1; i < n; i++) {
        const SondeRow *a = sonde_table_row(table, nullptr, i - 1),
                       *b = sonde_table_row(table, nullptr, i);
        const int order = compare(a, b, column, sign, by_size);
        g_assert_true(order < 0 || (order == 0 && a->tag < b->tag));
        g_assert_cmpint(b->index, ==, i);
    }
}

static void sorting_is_stable_with_the_unknown_last(void)
{
    for (int n = 2; n < 3000; n *= 3) {
        for (unsigned column = 0; column < N_COLUMNS; column++) {
            check(n, column, 1, false);
            check(n, column, -1, false);
        }
        check(n, NUMBER, -1, true);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/table/sorting", sorting_is_stable_with_the_unknown_last);
    return g_test_run();
}
