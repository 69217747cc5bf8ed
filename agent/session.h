/* session.h: clients that record for a while, and then leave the JVM as they found it. */
#pragma once

#include <sonde/options.h>

/* The user asked for these to last: the agent stays, and the modes outlive any session. */
void sonde_sessions_keep(const SondeOptions *options);
