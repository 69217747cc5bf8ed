#include "trace/filter.h"

#include <ctype.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sonde/text.h>

#define MAX_NAME 2048

typedef struct {
    char *text;
    bool includes;
    atomic_bool has_matched;
} Pattern;

struct SondeTraceFilter {
    bool has_includes;
    size_t n_patterns;
    Pattern patterns[];
};

#define EACH_PATTERN(each, filter)                                                                 \
    for (Pattern *each = (Pattern *)(filter)->patterns; /* NOLINT(bugprone-macro-parentheses) */   \
         (each) < (filter)->patterns + (filter)->n_patterns; (each)++)

static const char *const libraries[] = {
#define LIBRARY(pattern) pattern,
#include "trace/libraries.def"
#undef LIBRARY
};

/* Takes a name as it is copied from a stack trace, a class file or Javadoc: "a/B#c(int)". */
static char *normalise(const char *typed)
{
    char *text = strdup(typed), *to = text;

    while (isspace((unsigned char)*typed))
        typed++;
    for (; text && *typed && *typed != '('; typed++) {
        typed += typed[0] == ':' && typed[1] == ':';
        *to++ = strchr("/#:", *typed) ? '.' : *typed;
    }
    while (to > text && isspace((unsigned char)to[-1]))
        to--;
    if (text)
        *to = '\0';
    return text;
}

static int add_pattern(SondeTraceFilter *filter, const SondeOption *option, SondeError *error)
{
    Pattern *pattern = &filter->patterns[filter->n_patterns++];

    pattern->text = normalise(option->text);
    pattern->includes = strcmp(option->info->name, "include") == 0;
    filter->has_includes |= pattern->includes;
    if (!pattern->text)
        return sonde_fail(error, -ENOMEM, "Memory ran out.");
    if (!*pattern->text || strpbrk(pattern->text, ",;["))
        return sonde_fail(error, -EINVAL,
                          "“%s” is not a pattern. Give “%s” once for each class or method, as in "
                          "com.shop.* or com.shop.Cart.add.",
                          option->text, option->info->name);
    return 0;
}

int sonde_trace_filter_new(const SondeOptions *options, SondeTraceFilter **out, SondeError *error)
{
    SondeTraceFilter *filter = calloc(1, sizeof *filter + options->n * sizeof(Pattern));
    int err = filter ? 0 : sonde_fail(error, -ENOMEM, "Memory ran out.");
    size_t length = 0;

    for (size_t i = 0; !err && i < options->n; i++) {
        const SondeOption *option = &options->items[i];
        if (!strcmp(option->info->name, "include") || !strcmp(option->info->name, "exclude")) {
            err = add_pattern(filter, option, error);
            length += strlen(option->text) + 2;
        }
    }
    if (!err && length >= SONDE_MAX_FILTER_TEXT)
        err = sonde_fail(error, -E2BIG, "The patterns are longer than %d characters in all.",
                         SONDE_MAX_FILTER_TEXT);
    if (err)
        sonde_trace_filter_free(filter);
    else
        *out = filter;
    return err;
}

void sonde_trace_filter_free(SondeTraceFilter *filter)
{
    for (size_t i = 0; filter && i < filter->n_patterns; i++)
        free(filter->patterns[i].text);
    free(filter);
}

bool sonde_is_library_class(const char *name)
{
    for (size_t i = 0; i < SONDE_COUNT(libraries); i++)
        if (sonde_pattern_matches(libraries[i], name))
            return true;
    return false;
}

static bool is_library(const SondeFilteredClass *class)
{
    return class->is_boot || sonde_is_library_class(class->name);
}

static bool matches_class(const Pattern *pattern, const char *class_name)
{
    char name[MAX_NAME];

    snprintf(name, sizeof name, "%s", class_name);
    for (char *end = name + strlen(name); end; end = strrchr(name, '$')) {
        *end = '\0';
        if (sonde_pattern_matches(pattern->text, name))
            return true;
    }
    return false;
}

/* Whether the pattern's start, up to its first `*`, fits "Class.method". */
static bool may_match_method(const Pattern *pattern, const char *class_name)
{
    size_t fixed = strcspn(pattern->text, "*"), length = strlen(class_name);

    if (fixed <= length)
        return pattern->text[fixed] && strncmp(pattern->text, class_name, fixed) == 0;
    return strncmp(pattern->text, class_name, length) == 0 && pattern->text[length] == '.';
}

static bool matches_name(const Pattern *pattern, const char *class_name, const char *method,
                         size_t length)
{
    char name[MAX_NAME];

    snprintf(name, sizeof name, "%s.%.*s", class_name, (int)length, method);
    return sonde_pattern_matches(pattern->text, name);
}

/* Finds "add" in the name of a lambda's body: javac's "lambda$add$0", Scala's "$anonfun$add$1" or
 * Kotlin's "add$lambda$0". Returns its length, or 0. */
static size_t find_host(const char **method)
{
    const char *kotlin = strstr(*method, "$lambda");

    if (strncmp(*method, "lambda$", 7) == 0)
        *method += 7;
    else if (strncmp(*method, "$anonfun$", 9) == 0)
        *method += 9;
    else if (!kotlin)
        return 0;
    return strcspn(*method, "$");
}

static bool matches(const Pattern *pattern, const char *class_name, const char *method)
{
    if (matches_class(pattern, class_name) ||
        matches_name(pattern, class_name, method, strlen(method)))
        return true;

    size_t length = find_host(&method);
    return length && matches_name(pattern, class_name, method, length);
}

bool sonde_trace_filter_may_take(SondeTraceFilter *filter, const SondeFilteredClass *class)
{
    if (!filter)
        return false;

    bool may = !filter->has_includes && !is_library(class);
    EACH_PATTERN(pattern, filter)
    {
        bool whole = matches_class(pattern, class->name);
        if (whole)
            pattern->has_matched = true;
        if (pattern->includes)
            may |= whole || may_match_method(pattern, class->name);
    }
    return may;
}

bool sonde_trace_filter_takes(SondeTraceFilter *filter, const SondeFilteredClass *class,
                              const char *method)
{
    bool included = !filter->has_includes, excluded = false;

    EACH_PATTERN(pattern, filter)
    {
        if (matches(pattern, class->name, method)) {
            pattern->has_matched = true;
            *(pattern->includes ? &included : &excluded) = true;
        }
    }
    return included && !excluded;
}

static void append(char *out, size_t size, const char *before, const char *text, const char *after)
{
    size_t used = strlen(out);

    snprintf(out + used, size - used, "%s%s%s%s", used ? ", " : "", before, text, after);
}

int sonde_trace_filter_list_unmatched(const SondeTraceFilter *filter, char *out, size_t size)
{
    int n = 0;

    *out = '\0';
    EACH_PATTERN(pattern, filter)
    {
        if (!pattern->has_matched) {
            append(out, size, "“", pattern->text, "”");
            n++;
        }
    }
    return n;
}

void sonde_trace_filter_list(const SondeTraceFilter *filter, bool includes, char *out, size_t size)
{
    *out = '\0';
    EACH_PATTERN(pattern, filter)
    {
        if (pattern->includes == includes)
            append(out, size, "", pattern->text, "");
    }
}
