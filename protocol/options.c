#include <sonde/options.h>

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sonde/text.h>
#include <sonde/trigger.h>

#include "yourkit.h"

const SondeOptionInfo sonde_option_table[] = {
#define OPTION(name, type, place, help) {name, SONDE_OPTION_##type, SONDE_OPTION_##place, help},
#include <sonde/options.def>
#undef OPTION
    {nullptr}};

static int find_info(const char *name, const SondeOptionInfo **out, SondeError *error)
{
    const SondeOptionInfo *nearest = sonde_option_table;
    int least = INT_MAX;

    for (const SondeOptionInfo *info = sonde_option_table; info->name; info++) {
        if (strcmp(name, info->name) == 0) {
            *out = info;
            return 0;
        }
        int distance = sonde_edit_distance(name, info->name);
        if (distance < least) {
            least = distance;
            nearest = info;
        }
    }
    return sonde_fail(error, -EINVAL, "Unknown option “%s”. Did you mean “%s”?", name,
                      nearest->name);
}

/* Returns what the value should have been, or nullptr if it is good. */
static const char *read_value(SondeOptionType type, const char *value, int64_t *number)
{
    char *end;

    switch (type) {
    case SONDE_OPTION_MODE:
    case SONDE_OPTION_FLAG:
        return value ? "no value" : nullptr;
    case SONDE_OPTION_DURATION:
        return value && sonde_parse_duration(value, number)
                   ? nullptr
                   : "a duration with a unit (ns, us, ms, s, m or h), such as 10ms";
    case SONDE_OPTION_SIZE:
        return value && sonde_parse_size(value, number) ? nullptr : "a size, such as 512k or 8m";
    case SONDE_OPTION_NUMBER:
        errno = 0;
        *number = strtoll(value ? value : "", &end, 10);
        return value && *value && !*end && !errno && *number >= 0 ? nullptr : "a whole number";
    case SONDE_OPTION_TEXT:
        break;
    }
    return value && *value ? nullptr : "a value after “=”";
}

static int append(SondeOptions *options, SondeOption option)
{
    option.text = strdup(option.text);
    if (option.text && SONDE_PUSH(*options, option))
        return 0;
    free(option.text);
    return -ENOMEM;
}

static int add_own(SondeOptions *options, const char *item, SondeError *error)
{
    const char *equals = strchr(item, '=');
    const char *value = equals ? equals + 1 : nullptr;
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(item, "="), item);

    SondeOption option = {.text = (char *)(value ? value : "")};
    int err = find_info(name, &option.info, error);
    if (err)
        return err;

    const char *wanted = read_value(option.info->type, value, &option.number);
    if (!wanted && strcmp(name, "trigger") == 0 && !sonde_trigger_parse(value, &(SondeTrigger){}))
        wanted = "exit, oom, heap:90%, cpu:80%, every:10m (1s or more) or none, and then perhaps "
                 ":performance, :memory or :hprof";
    if (wanted)
        return sonde_fail(error, -EINVAL, "“%s” is not valid: “%s” takes %s.", item, name, wanted);
    return append(options, option) ? sonde_fail(error, -ENOMEM, "Out of memory.") : 0;
}

typedef int (*Adder)(SondeOptions *options, const char *item, SondeError *error);

static int add_each(SondeOptions *options, const char *list, Adder add, SondeError *error)
{
    char *item = strdup(list ? list : "");
    if (!item)
        return sonde_fail(error, -ENOMEM, "Out of memory.");

    int err = 0;
    while (!err && list && *list) {
        size_t length = 0;
        for (; *list && (*list != ',' || list[1] == ','); list += *list == ',' ? 2 : 1)
            item[length++] = *list;
        item[length] = '\0';
        list += *list == ',';
        if (length)
            err = add(options, item, error);
    }
    free(item);
    return err;
}

int sonde_options_add(SondeOptions *options, const char *item, SondeError *error)
{
    char ours[1024];

    item += strspn(item, " ");
    return sonde_yourkit_translate(item, ours, sizeof ours)
               ? add_each(options, ours, add_own, error)
               : add_own(options, item, error);
}

int sonde_options_parse(SondeOptions *options, const char *list, SondeError *error)
{
    return add_each(options, list, sonde_options_add, error);
}

char *sonde_options_format(const SondeOptions *options)
{
    char *list = nullptr;
    size_t size;
    FILE *out = open_memstream(&list, &size);
    if (!out)
        return nullptr;

    for (size_t i = 0; i < options->n; i++) {
        const SondeOption *option = &options->items[i];
        fprintf(out, "%s%s%s", i ? "," : "", option->info->name, *option->text ? "=" : "");
        for (const char *at = option->text; *at; at++)
            fprintf(out, *at == ',' ? "%c," : "%c", *at);
    }
    fclose(out);
    return list;
}

int sonde_options_copy(SondeOptions *to, const SondeOptions *from)
{
    int err = 0;
    for (size_t i = 0; !err && i < from->n; i++)
        err = append(to, from->items[i]);
    return err;
}

void sonde_options_remove(SondeOptions *options, const char *name)
{
    size_t kept = 0;

    for (size_t i = 0; i < options->n; i++) {
        if (strcmp(options->items[i].info->name, name) == 0)
            free(options->items[i].text);
        else
            options->items[kept++] = options->items[i];
    }
    options->n = kept;
}

void sonde_options_clear(SondeOptions *options)
{
    for (size_t i = 0; i < options->n; i++)
        free(options->items[i].text);
    free(options->items);
    *options = (SondeOptions){};
}

static const SondeOption *find_last(const SondeOptions *options, const char *name)
{
    for (size_t i = options->n; i-- > 0;)
        if (strcmp(options->items[i].info->name, name) == 0)
            return &options->items[i];
    return nullptr;
}

bool sonde_options_has(const SondeOptions *options, const char *name)
{
    return find_last(options, name) != nullptr;
}

const char *sonde_options_text(const SondeOptions *options, const char *name)
{
    const SondeOption *option = find_last(options, name);
    return option ? option->text : nullptr;
}

int64_t sonde_options_number(const SondeOptions *options, const char *name, int64_t otherwise)
{
    const SondeOption *option = find_last(options, name);
    return option ? option->number : otherwise;
}
