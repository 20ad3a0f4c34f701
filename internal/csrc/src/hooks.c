#include "hooks.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

static const char *const variable_names[VARIABLES] = {"GCOV_PREFIX", "LD_PRELOAD", "COVPIPE_ACCESS_LOG"};
static char variables[VARIABLES][1024];
static int variables_known, serving;
static pid_t owner;

char *lookup_variable(char *const *env, const char *name, int length) {
  for (; env && *env; env++) {
    if (strncmp(*env, name, length) == 0 && (*env)[length] == '=') return *env + length + 1;
  }
  return NULL;
}

static void remember_variables(void) {
  for (int i = 0; i < VARIABLES; i++) {
    size_t length = strlen(variable_names[i]);
    const char *value = lookup_variable(environ, variable_names[i], length);
    if (value && length + 1 + strlen(value) < sizeof *variables) strcpy(variables[i], value - length - 1);
  }
  variables_known = environ != NULL;
}

const char *remembered(enum variable variable) {
  if (!variables_known) remember_variables(); /* Another library's constructor may call a hook before ours has run. */
  return *variables[variable] ? variables[variable] : NULL;
}

const char *remembered_value(enum variable variable) { return remembered(variable) ? strchr(variables[variable], '=') + 1 : NULL; }

int hooks_are_on(void) { return !serving; }
int owns_counters(void) { return !serving && owner == getpid(); }

static void become_owner(void) { owner = getpid(); }

__attribute__((constructor)) static void start_hooks(void) {
  if (!variables_known) remember_variables();
  become_owner();
  pthread_atfork(NULL, NULL, become_owner);
}

/* The fork server calls this with 1 before it serves, and with 0 in each test. */
EXPORT void covpipe_set_serving(int on) {
  serving = on;
  if (!on) remember_variables();
  become_owner();
}

/* AddressSanitizer would refuse to be loaded after this library. */
EXPORT const char *__asan_default_options(void) { return "verify_asan_link_order=0"; }
