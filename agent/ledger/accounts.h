/* accounts.h: asks the JVM for its own figures of native memory. For the agent's thread. */
#pragma once

#include <jni.h>

#include "ledger/reading.h"

SondeAccounts sonde_accounts_read(JNIEnv *jni);
