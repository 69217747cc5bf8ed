#include <archive.h>
#include <archive_entry.h>
#include <glib/gstdio.h>

#include "source/places.h"
#include "source/text.h"

typedef struct {
    const SondeSourceRequest *request;
    GCancellable *cancel;
    char *package;
    char **names; /* that the file may have */
    SondeSource *best;
    GError *trouble; /* the first, which explains a search that finds nothing */
} Search;

static bool is_over(const Search *search)
{
    return (search->best && search->best->fits) || g_cancellable_is_cancelled(search->cancel);
}

static GError **trouble_of(Search *search)
{
    return search->trouble ? nullptr : &search->trouble;
}

static void consider(Search *search, const char *origin, GBytes *bytes)
{
    g_autoptr(SondeSource) source = sonde_source_new(origin, bytes, trouble_of(search));
    if (!source || !sonde_source_is_in_package(source, search->package))
        return;

    source->fits = sonde_source_fits(source, search->request);
    if (!search->best || source->fits) {
        sonde_source_free(search->best);
        search->best = g_steal_pointer(&source);
    }
}

static bool is_wanted(const Search *search, const char *path)
{
    const char *slash = strrchr(path, '/');

    return g_strv_contains((const char *const *)search->names, slash ? slash + 1 : path);
}

static bool is_small_enough(Search *search, const char *origin, int64_t size)
{
    if (size > SONDE_MAX_SOURCE_BYTES)
        g_set_error(trouble_of(search), G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                    "“%s” is larger than %d MB.", origin, SONDE_MAX_SOURCE_BYTES >> 20);
    return size <= SONDE_MAX_SOURCE_BYTES;
}

static bool read_entry(Search *search, struct archive *zip, const char *origin, int64_t size)
{
    if (size < 0 || !is_small_enough(search, origin, size))
        return true;

    g_autoptr(GBytes) bytes = g_bytes_new_take(g_malloc(size + 1), size);
    bool is_whole =
        archive_read_data(zip, (void *)g_bytes_get_data(bytes, nullptr), size + 1) == size;
    if (is_whole)
        consider(search, origin, bytes);
    return is_whole;
}

static void look_in_zip(Search *search, const char *path)
{
    struct archive *zip = archive_read_new();
    struct archive_entry *entry;

    archive_read_support_format_zip_seekable(zip);
    int status = archive_read_open_filename(zip, path, 4096);
    while (status >= ARCHIVE_WARN && status != ARCHIVE_EOF && !is_over(search)) {
        status = archive_read_next_header(zip, &entry);
        const char *name = status == ARCHIVE_OK ? archive_entry_pathname(entry) : nullptr;
        g_autofree char *origin =
            name && is_wanted(search, name) ? g_strconcat(path, "!/", name, nullptr) : nullptr;
        if (origin && !read_entry(search, zip, origin, archive_entry_size(entry)))
            status = ARCHIVE_FATAL;
    }
    if (status < ARCHIVE_WARN)
        g_set_error(trouble_of(search), G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                    "“%s” cannot be read as a jar or a zip file.", path);
    archive_read_free(zip);
}

static void look_in_file(Search *search, const char *path)
{
    GStatBuf status;
    char *text;
    size_t size;

    if (g_stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
        is_small_enough(search, path, status.st_size) &&
        g_file_get_contents(path, &text, &size, trouble_of(search))) {
        g_autoptr(GBytes) bytes = g_bytes_new_take(text, size);
        consider(search, path, bytes);
    }
}

static bool on_file(const char *path, const char *name, void *search)
{
    if (is_wanted(search, name))
        look_in_file(search, path);
    else if (g_str_has_suffix(name, "-sources.jar") || strcmp(name, "src.zip") == 0)
        look_in_zip(search, path);
    return !is_over(search);
}

static bool is_archive(const char *path)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);

    return g_str_has_suffix(lower, ".jar") || g_str_has_suffix(lower, ".zip");
}

static void look_in_place(Search *search, const char *place)
{
    if (g_file_test(place, G_FILE_TEST_IS_DIR))
        sonde_places_walk(place, on_file, search, search->cancel);
    else if (is_archive(place))
        look_in_zip(search, place);
    else if (is_wanted(search, place))
        look_in_file(search, place);
}

static void look_in_zips(Search *search, GPtrArray *paths)
{
    for (unsigned i = 0; i < paths->len && !is_over(search); i++)
        if (g_file_test(paths->pdata[i], G_FILE_TEST_IS_REGULAR))
            look_in_zip(search, paths->pdata[i]);
    g_ptr_array_unref(paths);
}

static bool is_of_jdk(const char *class_name)
{
    return g_regex_match_simple("^(java|javax|jdk|sun|com\\.sun|org\\.(w3c|xml|ietf|jcp))\\.",
                                class_name, 0, 0);
}

static void look_everywhere(Search *search)
{
    const SondeSourceRequest *request = search->request;

    for (const char *const *place = request->places; *place && !is_over(search); place++)
        look_in_place(search, *place);
    /* The user's own file stands, even if it has been edited since. */
    if (!search->best && is_of_jdk(request->class_name))
        look_in_zips(search, sonde_places_of_jdk(request));
    if (!search->best)
        look_in_zips(search, sonde_places_of_libraries(request, search->package, search->cancel));
}

static char **file_names(const SondeSourceRequest *request, const char *simple_name)
{
    static const char *const endings[] = {".java", ".kt", ".scala", ".groovy"};
    g_autofree char *outer = g_strndup(simple_name, strcspn(simple_name, "$"));
    char **names = g_new0(char *, G_N_ELEMENTS(endings) + 1);

    if (*request->file)
        names[0] = g_path_get_basename(request->file);
    for (size_t i = 0; !*request->file && i < G_N_ELEMENTS(endings); i++)
        names[i] = g_strconcat(outer, endings[i], nullptr);
    return names;
}

SondeSource *sonde_source_find(const SondeSourceRequest *request, GCancellable *cancel,
                               GError **error)
{
    const char *dot = strrchr(request->class_name, '.');
    g_autofree char *package = g_strndup(request->class_name, dot ? dot - request->class_name : 0);
    g_auto(GStrv) names = file_names(request, dot ? dot + 1 : request->class_name);
    Search search = {request, cancel, package, names};

    look_everywhere(&search);
    if (g_cancellable_set_error_if_cancelled(cancel, error))
        g_clear_pointer(&search.best, sonde_source_free);
    else if (!search.best)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "%s was not found.%s%s", names[0],
                    search.trouble ? " " : "", search.trouble ? search.trouble->message : "");
    g_clear_error(&search.trouble);
    return search.best;
}
