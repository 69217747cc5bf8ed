/* order.c: sorts rows by one column. Each row is read once, since a million lie far apart. */
#include "radix.h"
#include "table-private.h"

#define SIGN (UINT64_C(1) << 63)

/* A number that rises with the figure. */
static uint64_t rank_of(const SondeRowOrder *order, SondeCell cell)
{
    if (!sonde_column_is_real(order->type))
        return order->by_size ? (uint64_t)llabs(cell.number) : (uint64_t)cell.number ^ SIGN;

    cell.real += 0.0; /* turns -0 into 0 */
    return cell.number < 0 ? ~(uint64_t)cell.number : (uint64_t)cell.number ^ SIGN;
}

/* A text's pointer takes the key's place. */
static int compare_texts(const void *left, const void *right, void *descending)
{
    const SondeCell a = {.number = (int64_t)((const SondeKeyed *)left)->key};
    const SondeCell b = {.number = (int64_t)((const SondeKeyed *)right)->key};
    const int order = a.text == b.text ? 0 : g_ascii_strcasecmp(a.text, b.text);

    return descending ? -order : order;
}

void sonde_rows_sort(SondeRow **rows, size_t n, const SondeRowOrder *order)
{
    const bool is_text = sonde_column_is_text(order->type);
    g_autofree SondeKeyed *known = g_new(SondeKeyed, n);
    size_t n_known = 0;

    for (size_t i = 0; i < n; i++) {
        const SondeCell cell = rows[i]->cells[order->column];
        if (!sonde_cell_is_known(order->type, cell)) {
            rows[i - n_known] = rows[i];
            continue;
        }
        const uint64_t key = is_text ? (uint64_t)cell.number : rank_of(order, cell);
        known[n_known++] = (SondeKeyed){order->descending && !is_text ? ~key : key, {rows[i]}};
    }
    if (is_text)
        g_qsort_with_data(known, (int)n_known, sizeof *known, compare_texts,
                          GINT_TO_POINTER(order->descending));
    else
        sonde_radix_sort(known, n_known);

    memmove(rows + n_known, rows, (n - n_known) * sizeof *rows);
    for (size_t i = 0; i < n_known; i++)
        rows[i] = known[i].pointer;
    for (size_t i = 0; i < n; i++)
        rows[i]->index = i;
}
