#include "threads/hooks.h"

#include <stdlib.h>

#include "bytecode/class-file.h"
#include "threads/java-fields.h"

static const uint8_t class_file[] = {
#embed SONDE_CLASS_FILE
};

jclass sonde_hooks_class(JNIEnv *jni)
{
    static const char *const names[] = {"sonde/hooks/Hooks", SONDE_HOOKS_CLASS, nullptr};
    static jclass hooks;
    SondeClassFile file;
    SondeBytes bytes = {};

    if (hooks)
        return hooks;
    if (!sonde_class_file_open(&file, class_file, sizeof class_file) &&
        !sonde_class_file_write_renamed(&file, names, &bytes))
        (*jni)->DefineClass(jni, SONDE_HOOKS_CLASS, nullptr, (const jbyte *)bytes.items,
                            (jsize)bytes.n);
    sonde_class_file_close(&file);
    free(bytes.items);

    /* It fails if another copy of the agent was first, and then its hooks are that one's. */
    if (!sonde_java_failed(jni))
        hooks = sonde_java_keep_class(jni, SONDE_HOOKS_CLASS);
    return hooks;
}
