/* names.c: what can be told from a method's name. */
#include "names.h"

#include <sonde/text.h>

const char *const sonde_frame_kinds[SONDE_N_FRAME_KINDS] = {
    "java", "interpreted", "c1", "c2", "inlined", "native", "jvm", "kernel", "note"};

bool sonde_method_name_matches(const char *wanted, const char *full_name)
{
    size_t length = strlen(wanted);

    if (!strchr(wanted, '*')) {
        size_t whole = strlen(full_name);
        return g_str_has_suffix(full_name, wanted) &&
               (whole == length || full_name[whole - length - 1] == '.');
    }
    g_autofree char *ending = g_strconcat("*.", wanted, nullptr);
    return sonde_pattern_matches(wanted, full_name) || sonde_pattern_matches(ending, full_name);
}

bool *sonde_methods_named(const SondeDictionary *dictionary, const char *const *names)
{
    const SondeMethod *methods = dictionary->methods.items;
    bool *named = g_new0(bool, dictionary->methods.n);

    for (; *names; names++) {
        bool exists = false;
        for (size_t i = 1; i < dictionary->methods.n; i++)
            if (g_str_equal(methods[i].full_name, *names))
                exists = named[i] = true;
        /* The C function "read" must not also stand for every Java method of that name. */
        for (size_t i = 1; !exists && i < dictionary->methods.n; i++)
            named[i] |= sonde_method_name_matches(*names, methods[i].full_name);
    }
    return named;
}

bool sonde_in_packages(const char *const *packages, const char *full_name)
{
    for (; *packages; packages++) {
        size_t length = strlen(*packages);
        if (length && g_str_has_prefix(full_name, *packages) &&
            (strchr(".$", full_name[length]) || (*packages)[length - 1] == '.'))
            return true;
        if (strchr(*packages, '*') && sonde_pattern_matches(*packages, full_name))
            return true;
    }
    return false;
}

bool sonde_is_library(const char *full_name)
{
    // clang-format off
    static const char *const libraries[] = {
        "java", "javax", "jakarta", "jdk", "sun", "com.sun", "kotlin", "kotlinx", "scala", "groovy",
        "clojure", "akka", "reactor", "okhttp3", "okio", "ch.qos.logback", "com.fasterxml",
        "com.google.common", "com.google.gson", "com.google.protobuf", "com.mysql", "com.zaxxer",
        "io.grpc", "io.micrometer", "io.micronaut", "io.netty", "io.quarkus", "io.reactivex",
        "io.undertow", "io.vertx", "net.bytebuddy", "org.apache", "org.codehaus", "org.eclipse",
        "org.glassfish", "org.gradle", "org.hibernate", "org.jboss", "org.junit", "org.mockito",
        "org.postgresql", "org.slf4j", "org.springframework", "org.testng", "org.xnio", nullptr};
    // clang-format on

    return sonde_in_packages(libraries, full_name);
}

static void *compile_generated_parts(void *unused)
{
    /* \K keeps what came before it. */
    static const char pattern[] =
        "\\$\\$Lambda\\K(\\$\\d+)?([/.+_](0x[0-9a-f]+|\\d+\\b))*"
        "|[/.+]0x[0-9a-f]{8,}([/.]\\d+\\b)?"
        "|LambdaForm\\$[A-Z]+\\K[/.]\\d+\\b"
        "|^(jdk\\.proxy\\d+|com\\.sun\\.proxy(\\.jdk\\.proxy\\d+)?)\\.(?=\\$Proxy)"
        "|(\\$Proxy|Generated\\w*Accessor|^java\\.lang\\.invoke\\.\\w*Holder\\$)\\K\\d+"
        "|\\$\\$\\w*CGLIB\\K\\$\\$[0-9a-f]+(_\\d+)?"
        "|\\$(HibernateProxy|MockitoMock|ByteBuddy|auxiliary)\\K\\$[A-Za-z0-9]+"
        "|_\\$\\$_(jvst|javassist)\\K\\w+";

    return g_regex_new(pattern, G_REGEX_OPTIMIZE | G_REGEX_RAW, 0, nullptr);
}

char *sonde_stable_name(const char *name)
{
    static GOnce once = G_ONCE_INIT;

    if (!strchr(name, '$') && !strstr(name, "0x") && !strstr(name, "Generated"))
        return nullptr;

    GRegex *generated = g_once(&once, compile_generated_parts, nullptr);
    g_autofree char *stable = g_regex_replace_literal(generated, name, -1, 0, "", 0, nullptr);
    return stable && !g_str_equal(stable, name) ? g_steal_pointer(&stable) : nullptr;
}

bool sonde_is_own_code(const char *full_name)
{
    return !sonde_is_library(full_name) && !strstr(full_name, "$$Lambda");
}
