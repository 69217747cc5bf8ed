/* identity.h: the properties that say which JVM this is and how it was started. */
#pragma once

#include <jni.h>

void sonde_identity_record(JNIEnv *jni);
