/* Stand-ins for the C library's variables, for the archives that Standalone.cmake prepares. */
#include <netinet/in.h>
#include <stdio.h>

/* libuv reads this only to list the environment and to spawn, and the agent has it do neither. */
static char *no_variables[1];
char **sonde_import_environ = no_variables;

const struct in6_addr sonde_import_in6addr_any = IN6ADDR_ANY_INIT;

FILE *sonde_import_stderr;

__attribute__((constructor)) static void import_stderr(void)
{
    sonde_import_stderr = stderr;
}
