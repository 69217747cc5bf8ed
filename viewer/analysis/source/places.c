#include "source/places.h"

#include <sonde/text.h>

#define MAX_WALKED_FILES 1000000
#define SOURCES_SUFFIX "-sources.jar"

static GPtrArray *list_sorted(const char *folder)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, nullptr);

    for (const char *name; dir && (name = g_dir_read_name(dir));)
        if (*name != '.')
            g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, sonde_compare_texts);
    return names;
}

void sonde_places_walk(const char *folder, SondeFileVisitor visit, void *data, GCancellable *cancel)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    size_t walked = 0;

    g_ptr_array_add(folders, g_strdup(folder));
    for (unsigned i = 0; i < folders->len && !g_cancellable_is_cancelled(cancel); i++) {
        g_autoptr(GPtrArray) names = list_sorted(folders->pdata[i]);
        for (unsigned j = 0; j < names->len; j++) {
            g_autofree char *path = g_build_filename(folders->pdata[i], names->pdata[j], nullptr);
            bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
            if (++walked > MAX_WALKED_FILES || (!is_folder && !visit(path, names->pdata[j], data)))
                return;
            /* A link could lead in a circle. */
            if (is_folder && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
                g_ptr_array_add(folders, g_steal_pointer(&path));
        }
    }
}

/* "17.0.15+6" and "1.8.0_472" have the releases 17 and 8. */
static int feature_release(const char *version)
{
    return g_ascii_strtoll(version + (g_str_has_prefix(version, "1.") ? 2 : 0), nullptr, 10);
}

/* 0 if the JDK does not say. */
static int release_at(const char *home)
{
    g_autofree char *path = g_build_filename(home, "release", nullptr), *text = nullptr;
    const char *key = "JAVA_VERSION=\"";
    const char *found =
        g_file_get_contents(path, &text, nullptr, nullptr) ? strstr(text, key) : nullptr;

    return found ? feature_release(found + strlen(key)) : 0;
}

static void add_jdk(GPtrArray *zips, const char *home, const char *version)
{
    int release = home ? release_at(home) : 0;

    if (!home || (release && version && release != feature_release(version)))
        return;
    g_ptr_array_add(zips, g_build_filename(home, "lib", "src.zip", nullptr));
    g_ptr_array_add(zips, g_build_filename(home, "src.zip", nullptr));
}

static void add_jdks_in(GPtrArray *zips, const char *base, const char *folder, const char *version)
{
    g_autofree char *path = g_build_filename(base, folder, nullptr);
    g_autoptr(GPtrArray) names = list_sorted(path);

    for (unsigned i = 0; i < names->len; i++) {
        g_autofree char *home = g_build_filename(path, names->pdata[i], nullptr);
        add_jdk(zips, home, version);
    }
}

GPtrArray *sonde_places_of_jdk(const SondeSourceRequest *request)
{
    GPtrArray *zips = g_ptr_array_new_with_free_func(g_free);
    const char *version = request->java_version;

    if (request->java_home) {
        /* JDK 8's java.home is the jre folder. */
        g_autofree char *above = g_path_get_dirname(request->java_home);
        add_jdk(zips, request->java_home, version);
        add_jdk(zips, above, version);
    }
    add_jdk(zips, g_getenv("JAVA_HOME"), version);
    add_jdks_in(zips, "/usr/lib", "jvm", version);
    add_jdks_in(zips, g_get_home_dir(), ".sdkman/candidates/java", version);
    add_jdks_in(zips, g_get_home_dir(), ".jdks", version);
    return zips;
}

typedef struct {
    char *path;
    int score;
} Jar;

typedef struct {
    const char *class_path;
    char **words; /* of the package */
    size_t root_length;
    GArray *jars;
} Ranking;

/* A jar's group and name share words with its packages, which spares opening thousands. */
static int count_shared_words(const Ranking *ranking, const char *path)
{
    static const char *const common[] = {"com", "org", "net", "io", nullptr};
    int n = 0;

    for (char **word = ranking->words; *word; word++)
        n += !g_strv_contains(common, *word) && strstr(path + ranking->root_length, *word);
    return n;
}

static bool rank_jar(const char *path, const char *name, void *data)
{
    Ranking *ranking = data;
    if (!g_str_has_suffix(name, SOURCES_SUFFIX))
        return true;

    g_autofree char *binary =
        g_strdup_printf("%.*s.jar", (int)(strlen(name) - strlen(SOURCES_SUFFIX)), name);
    bool is_used = ranking->class_path && strstr(ranking->class_path, binary);
    int score = count_shared_words(ranking, path) + (is_used ? 100 : 0);
    if (score)
        g_array_append_vals(ranking->jars, &(Jar){g_strdup(path), score}, 1);
    return true;
}

/* Among equals, the later version comes first. */
static int compare_jars(const void *a, const void *b)
{
    const Jar *first = a, *second = b;

    return first->score != second->score ? second->score - first->score
                                         : strverscmp(second->path, first->path);
}

GPtrArray *sonde_places_of_libraries(const SondeSourceRequest *request, const char *package,
                                     GCancellable *cancel)
{
    g_autofree char *usual_gradle = g_build_filename(g_get_home_dir(), ".gradle", nullptr);
    const char *gradle = g_getenv("GRADLE_USER_HOME");
    g_auto(GStrv) roots = g_new0(char *, 3), words = g_strsplit(package, ".", -1);
    g_autoptr(GArray) jars = g_array_new(FALSE, FALSE, sizeof(Jar));

    roots[0] = g_build_filename(g_get_home_dir(), ".m2/repository", nullptr);
    roots[1] =
        g_build_filename(gradle ? gradle : usual_gradle, "caches/modules-2/files-2.1", nullptr);
    for (char **root = roots; *root; root++)
        sonde_places_walk(*root, rank_jar,
                          &(Ranking){request->class_path, words, strlen(*root), jars}, cancel);
    g_array_sort(jars, compare_jars);

    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < jars->len; i++)
        g_ptr_array_add(paths, g_array_index(jars, Jar, i).path);
    return paths;
}
