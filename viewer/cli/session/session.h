/* session.h: the verbs of `sonde session`. */
#pragma once

#include <sonde/workspace.h>

#include "../command.h"

gboolean sonde_cli_session_run(SondeInvocation *call, const SondeWorkspace *workspace,
                               const SondeSession *session, GError **error);
