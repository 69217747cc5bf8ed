#include "threads/hooks.h"

#include <stdlib.h>

#include "bytecode/class-file.h"
#include "embed.h"
#include "threads/java-fields.h"

SONDE_EMBED_CLASS(hooks);

jclass sonde_hooks_class(JNIEnv *jni)
{
    static const char *const names[] = {"sonde/hooks/Hooks", SONDE_HOOKS_CLASS, NULL};
    static jclass hooks;
    SondeClassFile file;
    SondeBytes bytes = {0};

    if (hooks)
        return hooks;
    if (!sonde_class_file_open(&file, hooks_start, hooks_end - hooks_start) &&
        !sonde_class_file_write_renamed(&file, names, &bytes))
        (*jni)->DefineClass(jni, SONDE_HOOKS_CLASS, NULL, (const jbyte *)bytes.items,
                            (jsize)bytes.n);
    sonde_class_file_close(&file);
    free(bytes.items);

    /* It fails if another copy of the agent was first, and then its hooks are that one's. */
    if (!sonde_java_failed(jni))
        hooks = sonde_java_keep_class(jni, SONDE_HOOKS_CLASS);
    return hooks;
}
