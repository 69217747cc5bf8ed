/* collapsed.c: reads "frame;frame;frame COUNT", one stack a line. There are no times in it. */
#include <sonde/index.h>

#include "format.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct {
    SondeProfile *profile;
    SondeDictionary *dictionary;
    GHashTable *frames; /* the text to its frame */
    GString *name;
    uint32_t counted;
} Reader;

typedef struct {
    const char *start, *end;
} Span;

static Span trimmed(const char *start, const char *end)
{
    while (start < end && g_ascii_isspace(*start))
        start++;
    while (end > start && g_ascii_isspace(end[-1]))
        end--;
    return (Span){start, end};
}

/* Steps `text` past the next line that is neither blank nor a comment. */
static bool next_line(Span *text, Span *line, size_t *number)
{
    while (text->start < text->end) {
        const char *end = text->start;
        while (end < text->end && *end != '\n' && *end != '\r')
            end++;
        *line = trimmed(text->start, end);
        end += text->end - end >= 2 && memcmp(end, "\r\n", 2) == 0;
        text->start = end + (end < text->end);
        ++*number;
        if (line->start < line->end && *line->start != '#')
            return true;
    }
    return false;
}

/* Takes the count off the line's end. */
static bool split_count(Span *line, int64_t *count)
{
    const char *digits = line->end;

    while (digits > line->start && g_ascii_isdigit(digits[-1]))
        digits--;
    if (digits == line->end || line->end - digits > 18 || digits == line->start ||
        !g_ascii_isspace(digits[-1]) || memchr(line->start, '\0', line->end - line->start))
        return false;
    *count = 0;
    for (const char *at = digits; at < line->end; at++)
        *count = *count * 10 + (*at - '0');
    *line = trimmed(line->start, digits);
    return true;
}

static Span without_mark(const char *text, size_t size)
{
    return (Span){size >= 3 && memcmp(text, BYTE_ORDER_MARK, 3) == 0 ? text + 3 : text,
                  text + size};
}

/* Most of the first lines must be stacks. The last may be cut off, and one can fill the head. */
static bool recognises(const uint8_t *head, size_t size)
{
    Span text = without_mark((const char *)head, size), line;
    size_t number = 0, good = 0, bad = 0;
    int64_t count;

    if (memchr(head, '\0', size))
        return false;
    while (next_line(&text, &line, &number)) {
        if (split_count(&line, &count))
            good++;
        else if (text.start < text.end || (!good && !bad && size < SONDE_INPUT_HEAD_BYTES))
            bad++;
        else if (!good && !bad)
            return memchr(line.start, ';', line.end - line.start);
    }
    return good > bad;
}

/* async-profiler can end a name with its kind, as in "_[j]". Returns -1 if it has not. */
static int take_annotation(char *name)
{
    static const char letters[] = "j01ik";
    static const SondeFrameKind kinds[] = {SONDE_FRAME_C2, SONDE_FRAME_INTERPRETED, SONDE_FRAME_C1,
                                           SONDE_FRAME_INLINED, SONDE_FRAME_KERNEL};
    size_t length = strlen(name);

    if (length <= 4 || strncmp(name + length - 4, "_[", 2) != 0 || name[length - 1] != ']')
        return -1;
    const char *letter = strchr(letters, name[length - 2]);
    if (letter)
        name[length - 4] = '\0';
    return letter ? (int)kinds[letter - letters] : -1;
}

/* "java/util/HashMap.get" and "Main.<init>", but not "libc.so.6" or "copy.part.0". */
static bool looks_like_java(const char *name)
{
    const char *dot = strrchr(name, '.');

    for (const char *at = name; dot && at < dot; at++)
        if (g_ascii_isprint(*at) && !g_ascii_isalnum(*at) && !strchr("./$_+-", *at))
            return false;
    return dot && dot > name && *name != '/' && dot[1] && !g_ascii_isdigit(dot[1]) &&
           !g_str_equal(dot, ".so") && !g_str_equal(dot, ".cold");
}

static uint32_t make_frame(SondeDictionary *dictionary, const char *text)
{
    g_autofree char *name = g_strdup(text);
    int kind = take_annotation(name);

    if (*name == '[' && g_str_has_suffix(name, "]"))
        return sonde_dictionary_note(dictionary, name);
    if (kind == SONDE_FRAME_KERNEL || !looks_like_java(name))
        return sonde_dictionary_frame(
            dictionary, sonde_dictionary_method(dictionary, nullptr, name, nullptr, nullptr), 0,
            kind >= 0            ? kind
            : strstr(name, "::") ? SONDE_FRAME_JVM
                                 : SONDE_FRAME_NATIVE);

    char *dot = strrchr(name, '.');
    *dot = '\0';
    /* A slash before a digit belongs to the name of a hidden class. */
    for (char *slash = name; (slash = strchr(slash, '/')); slash++)
        *slash = g_ascii_isdigit(slash[1]) ? '/' : '.';
    return sonde_dictionary_frame(
        dictionary, sonde_dictionary_method(dictionary, name, dot + 1, nullptr, nullptr), 0,
        kind >= 0 ? kind : SONDE_FRAME_JAVA);
}

static uint32_t frame_of(Reader *reader, Span name)
{
    g_string_append_len(g_string_truncate(reader->name, 0), name.start, name.end - name.start);

    uint32_t frame = GPOINTER_TO_UINT(g_hash_table_lookup(reader->frames, reader->name->str));
    if (!frame) {
        frame = make_frame(reader->dictionary, reader->name->str);
        g_hash_table_insert(reader->frames, g_strdup(reader->name->str), GUINT_TO_POINTER(frame));
    }
    return frame;
}

/* async-profiler starts a stack with "[NAME tid=N]". Returns 0 for any other frame. */
static uint32_t thread_of(Reader *reader, Span frame)
{
    const char *tid = g_strrstr_len(frame.start, frame.end - frame.start, " tid=");
    if (!tid || *frame.start != '[' || frame.end[-1] != ']')
        return 0;

    g_autofree char *name = g_strndup(frame.start + 1, tid - frame.start - 1);
    SondeThread thread = {sonde_hash(frame.start, frame.end - frame.start) | 1, name,
                          g_ascii_strtoull(tid + strlen(" tid="), nullptr, 10)};
    return sonde_dictionary_thread(reader->dictionary, &thread);
}

static void add_stack(Reader *reader, Span line, int64_t count)
{
    SondeSample sample = {SONDE_TIME_FOLDED, 0, count, .label = reader->counted};
    size_t depth = 0;

    /* One frame too many is enough to have the file refused. */
    for (const char *at = line.start, *end; at < line.end && depth <= SONDE_MAX_STACK_FRAMES;
         at = end + (end < line.end)) {
        end = memchr(at, ';', line.end - at);
        end = end ? end : line.end;

        Span name = trimmed(at, end);
        if (name.start < name.end &&
            (at > line.start || !(sample.thread = thread_of(reader, name)))) {
            sample.stack =
                sonde_dictionary_push(reader->dictionary, sample.stack, frame_of(reader, name));
            depth++;
        }
    }
    sonde_profile_add_samples(reader->profile, SONDE_MEASURE_CPU, &sample, 1);
}

static gboolean load(SondeProfile *profile, const SondeInput *input, GError **error)
{
    g_autoptr(GBytes) bytes = sonde_input_contents(input, profile, error);
    if (!bytes)
        return FALSE;

    g_autoptr(GHashTable) frames = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autoptr(GString) name = g_string_new(nullptr);
    SondeDictionary *dictionary = sonde_profile_edit_dictionary(profile);
    Reader reader = {profile, dictionary, frames, name,
                     sonde_dictionary_string(dictionary, "counted")};
    Span text = without_mark(g_bytes_get_data(bytes, nullptr), g_bytes_get_size(bytes)), line;
    size_t number = 0, bad = 0, first_bad = 0;

    while (next_line(&text, &line, &number) && !g_cancellable_is_cancelled(input->cancel)) {
        int64_t count;
        if (split_count(&line, &count))
            add_stack(&reader, line, count);
        else if (bad++ == 0)
            first_bad = number;
    }
    if (bad)
        sonde_profile_add_note(profile,
                               "The file is partial: lines that do not end in a whole number were "
                               "left out (%zu, from line %zu on).",
                               bad, first_bad);
    if (!g_utf8_validate_len(g_bytes_get_data(bytes, nullptr), g_bytes_get_size(bytes), nullptr))
        sonde_profile_add_note(profile,
                               "The file is not in UTF-8, so some names have “?” in them.");
    sonde_profile_set_property(profile, "format", "collapsed stacks");
    return !g_cancellable_set_error_if_cancelled(input->cancel, error);
}

const SondeFormat sonde_collapsed_format = {"collapsed stacks in UTF-8", recognises, load};
