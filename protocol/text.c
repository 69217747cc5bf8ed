#include <sonde/text.h>

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const char *suffix;
    int64_t factor;
} Unit;

/* Not strtod(): its decimal point depends on the host's locale. */
static bool parse_quantity(const char *text, const Unit *units, int64_t *out)
{
    long double digits = 0, scale = 1;
    bool any = false, fraction = false;

    for (; isdigit((unsigned char)*text) || (*text == '.' && !fraction); text++) {
        if (*text == '.') {
            fraction = true;
            continue;
        }
        any = true;
        digits = digits * 10 + (*text - '0');
        scale *= fraction ? 10 : 1;
    }
    text += strspn(text, " ");

    for (const Unit *unit = units; any && unit->suffix; unit++) {
        long double value = digits * unit->factor / scale;
        if (strcasecmp(text, unit->suffix) == 0 && value < 0x1p62L) {
            *out = (int64_t)(value + 0.5L);
            return true;
        }
    }
    return false;
}

bool sonde_parse_duration(const char *text, int64_t *ns)
{
    static const Unit units[] = {
        {"ns", 1},           {"us", SONDE_US},         {"µs", SONDE_US},           {"ms", SONDE_MS},
        {"s", SONDE_SECOND}, {"m", 60 * SONDE_SECOND}, {"h", 3600 * SONDE_SECOND}, {nullptr}};

    return parse_quantity(strcmp(text, "0") == 0 ? "0s" : text, units, ns);
}

bool sonde_parse_size(const char *text, int64_t *bytes)
{
    static const Unit units[] = {{"", 1},          {"b", 1},         {"k", 1L << 10},
                                 {"kb", 1L << 10}, {"m", 1L << 20},  {"mb", 1L << 20},
                                 {"g", 1L << 30},  {"gb", 1L << 30}, {"t", 1L << 40},
                                 {"tb", 1L << 40}, {nullptr}};

    return parse_quantity(text, units, bytes);
}

int sonde_edit_distance(const char *a, const char *b)
{
    int row[65];
    int n = (int)strnlen(b, SONDE_COUNT(row) - 1);

    for (int j = 0; j <= n; j++)
        row[j] = j;
    for (; *a; a++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= n; j++) {
            int changed = diagonal + (tolower((uint8_t)*a) != tolower((uint8_t)b[j - 1]));
            int added = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = changed < added ? changed : added;
        }
    }
    return row[n];
}

bool sonde_pattern_matches(const char *pattern, const char *text)
{
    const char *after_star = nullptr, *retry = nullptr;

    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (*pattern == *text) {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

/* Returns the sequence's length, or 0 if it is malformed. Surrogates pass. */
static int read_sequence(const uint8_t *in, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    int length = in[0] >= 0xf8 ? 0 : in[0] >= 0xf0 ? 4 : in[0] >= 0xe0 ? 3 : in[0] >= 0xc0 ? 2 : 0;

    *code = in[0] & (0x7f >> length);
    for (int i = 1; i < length; i++) {
        if ((in[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (in[i] & 0x3f);
    }
    return *code >= smallest[length] && *code <= 0x10ffff ? length : 0;
}

void sonde_text_clean(char *text)
{
    uint8_t *out = (uint8_t *)text;

    for (uint64_t word, left = strlen(text); left >= sizeof word; left -= sizeof word) {
        memcpy(&word, out, sizeof word);
        if (word & UINT64_C(0x8080808080808080))
            break;
        out += sizeof word;
    }
    while (*out && *out < 0x80)
        out++;
    for (const uint8_t *in = out; *in;) {
        uint32_t code = *in, low;
        int length = code < 0x80 ? 1 : read_sequence(in, &code);

        if (length && code >> 11 != 0xd800 >> 11) {
            while (length--)
                *out++ = *in++;
        } else if (length && code < 0xdc00 && read_sequence(in + 3, &low) == 3 &&
                   low >> 10 == 0xdc00 >> 10) {
            code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
            *out++ = 0xf0 | code >> 18;
            for (int shift = 12; shift >= 0; shift -= 6)
                *out++ = 0x80 | (code >> shift & 0x3f);
            in += 6;
        } else {
            *out++ = '?';
            in += length ? length : 1;
        }
    }
    *out = '\0';
}

static const char *primitive_name(char code)
{
    static const char codes[] = "ZBCSIJFDV";
    static const char *const names[] = {"boolean", "byte",  "char",   "short", "int",
                                        "long",    "float", "double", "void"};
    const char *found = code ? strchr(codes, code) : nullptr;
    return found ? names[found - codes] : nullptr;
}

char *sonde_class_name(const char *signature, char *out, size_t size)
{
    size_t dimensions = strspn(signature, "[");
    const char *name = signature + dimensions;
    size_t length = strlen(name);

    /* Outside an array, a lone letter is a class in the default package. */
    if (dimensions && length == 1 && primitive_name(*name)) {
        name = primitive_name(*name);
        length = strlen(name);
    } else if (length > 2 && name[0] == 'L' && name[length - 1] == ';') {
        name++;
        length -= 2;
    }

    snprintf(out, size, "%.*s", (int)length, name);
    size_t used = 0;
    for (; out[used]; used++) {
        /* Java writes the suffix of a hidden class, "Lambda$1.0x7f", after a slash. */
        if (out[used] == '/' && !isdigit((uint8_t)out[used + 1]))
            out[used] = '.';
        else if ((out[used] == '.' || out[used] == '+') && strncmp(out + used + 1, "0x", 2) == 0)
            out[used] = '/';
    }
    for (; dimensions > 0 && used + 2 < size; dimensions--, used += 2)
        memcpy(out + used, "[]", 3);
    return out;
}

bool sonde_any_pattern_matches(const char *const *patterns, const char *text)
{
    while (*patterns && !sonde_pattern_matches(*patterns, text))
        patterns++;
    return *patterns;
}

int sonde_compare_texts(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}
