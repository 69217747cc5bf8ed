#include <sonde/table.h>

#include <math.h>

#define MOST_SECONDS 120 /* a longer time is written in minutes */

bool sonde_cell_is_known(SondeColumnType type, SondeCell cell)
{
    if (sonde_column_is_text(type))
        return cell.text != nullptr;
    return sonde_column_is_real(type) ? isfinite(cell.real) : cell.number != SONDE_UNKNOWN;
}

double sonde_cell_value(SondeColumnType type, SondeCell cell)
{
    if (sonde_column_is_text(type) || !sonde_cell_is_known(type, cell))
        return NAN;
    return sonde_column_is_real(type) ? cell.real : (double)cell.number;
}

/* The decimal point is a point in every locale, since the comma groups thousands. */
static char *format_decimal(const char *format, double value, const char *suffix)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strconcat(g_ascii_formatd(digits, sizeof digits, format, value), suffix, nullptr);
}

static char *format_three_digits(double value, const char *suffix)
{
    double size = fabs(value);
    return format_decimal(size < 9.995 ? "%.2f" : size < 99.95 ? "%.1f" : "%.0f", value, suffix);
}

static char *format_count(int64_t count)
{
    GString *text = g_string_new(nullptr);

    g_string_printf(text, "%" G_GINT64_FORMAT, count);
    for (gssize at = (gssize)text->len - 3; at > (count < 0); at -= 3)
        g_string_insert_c(text, at, ',');
    return g_string_free(text, FALSE);
}

static char *format_bytes(int64_t bytes)
{
    static const char *const units[] = {" KB", " MB", " GB", " TB", " PB", " EB"};
    double value = bytes / 1024.0;
    size_t unit = 0;

    if (ABS(bytes) < 1024)
        return g_strdup_printf("%d B", (int)bytes);
    for (; fabs(value) >= 1023.5; unit++)
        value /= 1024;
    return format_three_digits(value, units[unit]);
}

static char *format_duration(int64_t ns)
{
    static const char *const units[] = {" µs", " ms", " s"};
    double value = ns / 1e3;

    if (ABS(ns) < 1000)
        return g_strdup_printf("%d ns", (int)ns);
    for (size_t unit = 0; unit < SONDE_COUNT(units); unit++, value /= 1e3)
        if (fabs(value) < 999.5 && ABS(ns) < MOST_SECONDS * SONDE_SECOND)
            return format_three_digits(value, units[unit]);
    return fabs(ns / 60e9) < 120 ? format_three_digits(ns / 60e9, " min")
                                 : format_three_digits(ns / 3600e9, " h");
}

static char *format_time(int64_t ns)
{
    const char *sign = ns < 0 ? "-" : "";
    int64_t ms = ABS(ns) / SONDE_MS;
    int hours = ms / 3600000, minutes = ms / 60000 % 60, seconds = ms / 1000 % 60;

    if (hours)
        return g_strdup_printf("%s%d:%02d:%02d.%03d", sign, hours, minutes, seconds,
                               (int)(ms % 1000));
    return g_strdup_printf("%s%d:%02d.%03d", sign, minutes, seconds, (int)(ms % 1000));
}

char *sonde_cell_format(SondeColumnType type, SondeCell cell)
{
    if (!sonde_cell_is_known(type, cell))
        return g_strdup("–");

    switch (type) {
    case SONDE_COLUMN_COUNT:
        return format_count(cell.number);
    case SONDE_COLUMN_BYTES:
        return format_bytes(cell.number);
    case SONDE_COLUMN_DURATION:
        return format_duration(cell.number);
    case SONDE_COLUMN_TIME:
        return format_time(cell.number);
    case SONDE_COLUMN_INTEGER:
        return g_strdup_printf("%" G_GINT64_FORMAT, cell.number);
    case SONDE_COLUMN_ID:
        return g_strdup_printf("0x%" G_GINT64_MODIFIER "x", cell.number);
    case SONDE_COLUMN_BOOLEAN:
        return g_strdup(cell.number ? "yes" : "no");
    case SONDE_COLUMN_PERCENT:
        return format_decimal("%.1f", cell.real, "%");
    case SONDE_COLUMN_REAL:
        return format_three_digits(cell.real, "");
    default:
        return g_strdup(cell.text);
    }
}
