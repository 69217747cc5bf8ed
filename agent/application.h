/* application.h: what the JVM runs. It works from Agent_OnLoad on. */
#pragma once

#include <jni.h>

#include <sonde/options.h>

void sonde_application_read(JavaVM *vm);

/* The main class, or the jar without its folder; "" in a JVM that a native program made. */
const char *sonde_application_main(void);

/* The `name` among the options, or else the main class. */
const char *sonde_application_name(const SondeOptions *options);

/* Whether the `only` options, if there are any, select this JVM. */
bool sonde_application_is_selected(const SondeOptions *options);
