#include "ledger/accounts.h"

#include <stdlib.h>
#include <string.h>

#include "agent.h"
#include "history.h"
#include "java.h"
#include "telemetry/beans.h"
#include "vm/counters.h"
#include "vm/vmstructs.h"

static int64_t metaspace_bytes(JNIEnv *jni, bool has_beans)
{
    size_t n;
    const SondePool *pools = sonde_beans_pools(&n);

    for (size_t i = 0; has_beans && i < n; i++)
        if (strcmp(pools[i].name, "Metaspace") == 0)
            return sonde_beans_pool_usage(jni, &pools[i]).allocated_bytes;

    /* As of the last collection. */
    int64_t bytes = sonde_counter_read(sonde_vm_counter("sun.gc.metaspace.capacity"));
    return bytes > 0 ? bytes : SONDE_UNKNOWN;
}

static jobject find_direct_total(JNIEnv *jni)
{
    jclass bits = sonde_java_class(jni, "java/nio/Bits");
    const char *name = sonde_agent_java_version() == 8 ? "reservedMemory" : "RESERVED_MEMORY";
    jfieldID field =
        bits ? (*jni)->GetStaticFieldID(jni, bits, name, "Ljava/util/concurrent/atomic/AtomicLong;")
             : nullptr;

    (*jni)->ExceptionClear(jni);
    return field ? (*jni)->NewGlobalRef(jni, (*jni)->GetStaticObjectField(jni, bits, field))
                 : nullptr;
}

static int64_t direct_bytes(JNIEnv *jni)
{
    static jobject total;

    if (!total && sonde_heap_has_room(jni))
        total = find_direct_total(jni);
    return sonde_java_number(jni, total, "get", "()J");
}

static char *tracking_summary(JNIEnv *jni)
{
    static jobject commands;
    const char *const *level = sonde_vm_flag("NativeMemoryTracking");

    if (!level || !*level || strcmp(*level, "off") == 0)
        return nullptr;
    if (!commands) {
        jclass class = sonde_beans_extension(jni, "DiagnosticCommandImpl");
        commands = class ? (*jni)->NewGlobalRef(jni, (*jni)->AllocObject(jni, class)) : nullptr;
    }
    jstring command =
        commands ? (*jni)->NewStringUTF(jni, "VM.native_memory summary scale=KB") : nullptr;
    (*jni)->ExceptionClear(jni);
    return sonde_java_text(
        jni, sonde_java_object(jni, command ? commands : nullptr, "executeDiagnosticCommand",
                               "(Ljava/lang/String;)Ljava/lang/String;", command));
}

/* Unsafe's memory is the application's, though the JVM gets it: "Other", or "Internal" on JDK 8. */
static int64_t *account_of(SondeAccounts *accounts, const char *category)
{
    if (strncmp(category, "GC", 2) == 0)
        return &accounts->gc_malloc_bytes;
    if (strncmp(category, sonde_agent_java_version() == 8 ? "Internal " : "Other ", 6) == 0)
        return nullptr;
    return &accounts->jvm_malloc_bytes;
}

static void add_tracking(SondeAccounts *accounts, char *summary)
{
    int64_t *account = nullptr;

    if (!strstr(summary, "(malloc="))
        return;
    accounts->gc_malloc_bytes = accounts->jvm_malloc_bytes = 0;
    for (const char *line; (line = strsep(&summary, "\n"));) {
        const char *text = line + strspn(line, "- ");
        if (*line == '-')
            account = account_of(accounts, text);
        else if (account && (strncmp(text, "(malloc=", 8) == 0 || strncmp(text, "(arena=", 7) == 0))
            *account += strtoll(strchr(text, '=') + 1, nullptr, 10) * 1024;
    }
}

SondeAccounts sonde_accounts_read(JNIEnv *jni)
{
    bool has_beans = sonde_beans_ready(jni);
    SondeAccounts accounts = {metaspace_bytes(jni, has_beans), direct_bytes(jni),
                              (int64_t)sonde_history_bytes(), SONDE_UNKNOWN, SONDE_UNKNOWN};
    char *summary = has_beans ? tracking_summary(jni) : nullptr;

    if (summary)
        add_tracking(&accounts, summary);
    free(summary);
    return accounts;
}
