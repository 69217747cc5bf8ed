#include "application.h"

#include <jvmti.h>
#include <stdio.h>
#include <string.h>

#include <sonde/text.h>

static char main_name[256];

/* The launcher joins the arguments with spaces. With -jar the class path is the jar, which tells
 * where a path with spaces ends. */
static void take_main(const char *command, const char *class_path)
{
    size_t length = class_path ? strlen(class_path) : 0;
    if (!length || strncmp(command, class_path, length) != 0 || !strchr(" ", command[length]))
        length = strcspn(command, " ");

    const char *slash = memrchr(command, '/', length), *name = slash ? slash + 1 : command;
    snprintf(main_name, sizeof main_name, "%.*s", (int)(command + length - name), name);
}

void sonde_application_read(JavaVM *vm)
{
    jvmtiEnv *jvmti;
    char *command = nullptr, *class_path = nullptr;

    if (*main_name || (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_0) != JNI_OK)
        return;
    if ((*jvmti)->GetSystemProperty(jvmti, "java.class.path", &class_path))
        class_path = nullptr;
    if ((*jvmti)->GetSystemProperty(jvmti, "sun.java.command", &command) == JVMTI_ERROR_NONE &&
        command) {
        take_main(command, class_path);
        (*jvmti)->Deallocate(jvmti, (unsigned char *)command);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)class_path);
    (*jvmti)->DisposeEnvironment(jvmti);
}

const char *sonde_application_main(void)
{
    return main_name;
}

const char *sonde_application_name(const SondeOptions *options)
{
    const char *name = sonde_options_text(options, "name");
    return name ? name : main_name;
}

bool sonde_application_is_selected(const SondeOptions *options)
{
    for (size_t i = 0; i < options->n; i++) {
        const SondeOption *option = &options->items[i];
        if (strcmp(option->info->name, "only") == 0 &&
            (strcasestr(main_name, option->text) || sonde_pattern_matches(option->text, main_name)))
            return true;
    }
    return !sonde_options_has(options, "only");
}
