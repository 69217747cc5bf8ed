/* check.h: the collections of the option `leak-check`. For the agent's thread. */
#pragma once

#include <jni.h>

void sonde_check_begin(void);

/* Collects the whole heap, on a thread of its own, if that is due and could decide something. */
void sonde_check_if_due(JNIEnv *jni);
