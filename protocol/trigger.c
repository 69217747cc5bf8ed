#include <sonde/trigger.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sonde/text.h>

static const SondeTrigger events[] = {
    {SONDE_TRIGGER_NONE, 0, "none", "performance"},
    {SONDE_TRIGGER_EXIT, 0, "exit", "performance"},
    {SONDE_TRIGGER_OOM, 0, "oom", "memory"},
    {SONDE_TRIGGER_HEAP, 0, "heap", "memory"},
    {SONDE_TRIGGER_CPU, 0, "cpu", "performance"},
    {SONDE_TRIGGER_EVERY, 0, "every", "performance"},
};

static bool parse_percent(const char *text, int64_t *percent)
{
    char *end;

    *percent = strtol(text, &end, 10);
    return *percent >= 1 && *percent <= 100 && (!*end || strcmp(end, "%") == 0);
}

static bool parse_level(char **rest, SondeTrigger *trigger)
{
    if (trigger->event == SONDE_TRIGGER_HEAP || trigger->event == SONDE_TRIGGER_CPU)
        return *rest && parse_percent(strsep(rest, ":"), &trigger->level);
    if (trigger->event == SONDE_TRIGGER_EVERY)
        return *rest && sonde_parse_duration(strsep(rest, ":"), &trigger->level) &&
               trigger->level >= SONDE_SECOND;
    return true;
}

static bool parse_kind(const char *text, SondeTrigger *trigger)
{
    static const char *const kinds[] = {"performance", "memory", "hprof"};

    for (size_t i = 0; text && i < SONDE_COUNT(kinds); i++)
        if (strcmp(text, kinds[i]) == 0) {
            trigger->kind = kinds[i];
            return true;
        }
    return !text;
}

bool sonde_trigger_parse(const char *text, SondeTrigger *trigger)
{
    char copy[64], *rest = copy;
    if (snprintf(copy, sizeof copy, "%s", text) >= (int)sizeof copy)
        return false;

    const char *name = strsep(&rest, ":");
    for (size_t i = 0; i < SONDE_COUNT(events); i++)
        if (strcmp(name, events[i].name) == 0) {
            *trigger = events[i];
            return parse_level(&rest, trigger) && parse_kind(rest, trigger);
        }
    return false;
}
