#include <sonde/path.h>

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include <sonde/text.h>

void sonde_path_short_name(const char *application, char name[SONDE_SHORT_NAME_BYTES])
{
    const char *text = application ? application : "", *slash = strrchr(text, '/');
    text = slash ? slash + 1 : text;

    const char *dot = strrchr(text, '.');
    int length = (int)strlen(text);
    if (sonde_pattern_matches("*.jar", text) || sonde_pattern_matches("*.war", text))
        length = (int)(dot - text);
    else if (dot && isupper((unsigned char)dot[1]))
        text = dot + 1;

    snprintf(name, SONDE_SHORT_NAME_BYTES, "%.*s", length, text);
    if (!*name)
        snprintf(name, SONDE_SHORT_NAME_BYTES, "java");
    /* A client can set the name, so it must not be able to lead out of the folder. */
    for (char *at = name; *at; at++)
        if (!(isascii(*at) && isalnum(*at)) && (at == name || !strchr(".-", *at)))
            *at = '_';
}

int sonde_path_expand(const char *pattern, int pid, const char *application, char *path)
{
    size_t used = 0;

    *path = '\0';
    for (const char *at = pattern; *at; at++) {
        char piece[SONDE_SHORT_NAME_BYTES] = {*at};
        time_t now = time(nullptr);
        struct tm local;

        if (at[0] == '%' && at[1] == 'p')
            snprintf(piece, sizeof piece, "%d", pid);
        else if (at[0] == '%' && at[1] == 'n')
            sonde_path_short_name(application, piece);
        else if (at[0] == '%' && at[1] == 't')
            strftime(piece, sizeof piece, "%Y%m%d-%H%M%S", localtime_r(&now, &local));
        at += at[0] == '%' && at[1] && strchr("pnt%", at[1]);

        used += snprintf(path + used, PATH_MAX - used, "%s", piece);
        if (used >= PATH_MAX)
            return -ENAMETOOLONG;
    }
    return 0;
}
