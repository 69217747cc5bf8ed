#include "jvm.h"

#include "counters.h"
#include "inside.h"

/* From the `release` file above libjvm.so. */
static char *installed_version(int pid, const char *maps)
{
    bool deleted;
    g_autofree char *folder = sonde_process_library(pid, maps, "/libjvm.so", &deleted);
    /* After an upgrade, the file describes the new version. */
    if (!folder || deleted)
        return nullptr;

    /* lib/server, or jre/lib/amd64/server on JDK 8. */
    for (char *end; (end = strrchr(folder, '/')) && end > folder;) {
        *end = '\0';
        g_autofree char *file = g_strconcat(folder, "/release", nullptr);
        g_autofree char *release = sonde_process_file(pid, file, 65536, nullptr);
        const char *version = release ? strstr(release, "JAVA_VERSION=\"") : nullptr;
        if (version) {
            version = strchr(version, '"') + 1;
            return g_utf8_make_valid(version, (gssize)strcspn(version, "\"\n"));
        }
    }
    return nullptr;
}

static bool takes_value(const char *option)
{
    static const char *const options[] = {"-cp",
                                          "-classpath",
                                          "--class-path",
                                          "-p",
                                          "--module-path",
                                          "--upgrade-module-path",
                                          "--add-modules",
                                          "--limit-modules",
                                          "--add-exports",
                                          "--add-opens",
                                          "--add-reads",
                                          "--patch-module",
                                          "--enable-native-access",
                                          "--source",
                                          nullptr};
    return g_strv_contains(options, option);
}

/* Splits the launcher's arguments: adds the JVM's flags to `flags`, and returns what it runs. */
static char *jvm_parse_command(char **arguments, GStrvBuilder *flags)
{
    if (!arguments[0])
        return g_strdup("");

    for (char **at = arguments + 1; *at; at++) {
        if (g_str_has_prefix(*at, "--module="))
            return g_strdup(strchr(*at, '=') + 1);
        if (takes_value(*at) && at[1])
            at++;
        else if (**at == '-' || **at == '@')
            g_strv_builder_add(flags, *at);
        else
            return g_strdup(*at);
    }
    return g_path_get_basename(arguments[0]);
}

static void add_words(GStrvBuilder *flags, const char *text)
{
    g_auto(GStrv) words = g_strsplit_set(text ? text : "", " \t\n", -1);
    g_strv_builder_addv(flags, (const char **)words);
}

static void read_command(SondeJvm *jvm, GBytes *counters)
{
    g_auto(GStrv) arguments = sonde_process_list(jvm->process.pid, "cmdline");
    g_auto(GStrv) environment = sonde_process_list(jvm->process.pid, "environ");
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();

    /* In the order in which the JVM reads them. */
    add_words(flags, g_environ_getenv(environment, "JAVA_TOOL_OPTIONS"));
    add_words(flags, g_environ_getenv(environment, "JDK_JAVA_OPTIONS"));
    g_autofree char *main = jvm_parse_command(arguments, flags);
    add_words(flags, g_environ_getenv(environment, "_JAVA_OPTIONS"));

    /* The counters also know what came from argument files and from custom launchers. */
    g_autofree char *all_flags = sonde_counters_text(counters, "java.rt.vmArgs");
    g_autofree char *command = sonde_counters_text(counters, "sun.rt.javaCommand");
    add_words(flags, all_flags);
    if (command && *command && !g_str_has_prefix(command, main) &&
        !g_str_has_suffix(main, ".java")) {
        g_free(main);
        main = g_strndup(command, strcspn(command, " "));
    }
    jvm->main = g_utf8_make_valid(main, -1);
    jvm->flags = g_strv_builder_end(flags);
}

static void read_counters(SondeJvm *jvm, GBytes *counters)
{
    g_autofree char *abilities = sonde_counters_text(counters, "sun.rt.jvmCapabilities");
    int64_t started;

    jvm->version = sonde_counters_text(counters, "java.property.java.version");
    jvm->allows_attach = abilities && *abilities ? *abilities == '1' : -1;
    jvm->has_started =
        sonde_counters_number(counters, "sun.rt.createVmEndTime", &started) ? started != 0 : -1;
}

SondeJvm *sonde_jvm_inspect(int pid)
{
    SondeProcess process;
    if (!sonde_process_read(pid, &process))
        return nullptr;

    SondeJvm *jvm = g_new0(SondeJvm, 1);
    jvm->process = process;
    if (process.n_threads < 2)
        return jvm;

    g_autofree char *maps = sonde_process_text(pid, "maps");
    const char *library = maps ? strstr(maps, "/libjvm.so") : nullptr;
    if (library)
        jvm->kind = strstr(maps, "/libj9vm") ? SONDE_JVM_OPENJ9 : SONDE_JVM_HOTSPOT;
    else if (!maps &&
             (sonde_process_has_thread(pid, "java") || sonde_process_has_thread(pid, "VM Thread")))
        jvm->kind = SONDE_JVM_PROBABLY;
    else
        return jvm;

    g_autoptr(GBytes) counters = maps ? sonde_counters_load(&process, maps) : nullptr;
    /* Alpine's file has the first name; elsewhere that is a link to the second. */
    jvm->uses_musl = maps && (strstr(maps, "/ld-musl-") || strstr(maps, "/libc.so\n"));
    read_command(jvm, counters);
    read_counters(jvm, counters);
    if (!jvm->version && library)
        jvm->version = installed_version(pid, maps);
    return jvm;
}

void sonde_jvm_free(SondeJvm *jvm)
{
    if (!jvm)
        return;
    g_free(jvm->main);
    g_free(jvm->version);
    g_strfreev(jvm->flags);
    g_free(jvm);
}

int sonde_jvm_flag(const SondeJvm *jvm, const char *name)
{
    int value = -1;

    for (char **flag = jvm->flags; flag && *flag; flag++) {
        bool on = g_str_has_prefix(*flag, "-XX:+");
        if ((on || g_str_has_prefix(*flag, "-XX:-")) && g_str_equal(*flag + strlen("-XX:+"), name))
            value = on;
    }
    return value;
}

bool sonde_jvm_reduces_signals(const SondeJvm *jvm)
{
    return sonde_jvm_flag(jvm, "ReduceSignalUsage") == 1 ||
           (jvm->flags && g_strv_contains((const char *const *)jvm->flags, "-Xrs"));
}
