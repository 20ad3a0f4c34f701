/* Keeps the counters of a process that becomes another program, and sends those
 * of every process to the test's folder, whatever it does to its environment.
 * It notes the children that die of a signal, whose counters are lost. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hooks.h"

HOOK(char *, getenv, (const char *name)) {
  char *value = lookup_variable(environ, name, strlen(name));
  if (!value && strcmp(name, "GCOV_PREFIX") == 0) return (char *)remembered_value(COUNTERS_FOLDER);
  if (strncmp(name, "GCOV_", strlen("GCOV_")) != 0) note_access(VARIABLE, AT_FDCWD, name);
  return value;
}

static size_t count_words(char *const *words) {
  size_t n = 0;
  while (words && words[n]) n++;
  return n;
}

/* complete copies env into room, and adds those of our variables that it lacks. */
static char **complete(char **room, char *const *env) {
  size_t n = 0;
  for (; env && env[n]; n++) room[n] = env[n];
  for (int i = 0; i < VARIABLES; i++) {
    const char *pair = remembered(i);
    if (pair && hooks_are_on() && !lookup_variable(env, pair, strcspn(pair, "="))) room[n++] = (char *)pair;
  }
  room[n] = NULL;
  return room;
}
#define COMPLETE(env) complete(__builtin_alloca((count_words(env) + VARIABLES + 1) * sizeof(char *)), env)

/* note_process does without snprintf, since a signal handler may wait or exec. */
static void note_process(enum access kind, pid_t pid, const char *program) {
  char entry[strlen(program) + 16], *at = entry + 14;
  *at = ' ';
  strcpy(at + 1, program);
  for (; pid > 0; pid /= 10) *--at = '0' + pid % 10;
  note_access(kind, AT_FDCWD, at);
}

/* WAIT notes a killed child under its parent's name, which is right unless the log shows that the child started another program.
 * A child that aborts is not noted, since it keeps its counters. */
#define WAIT(name, parameters, arguments)                                    \
  HOOK(pid_t, name, parameters) {                                            \
    int own;                                                                 \
    if (!status) status = &own;                                              \
    pid_t child = NEXT(name) arguments;                                      \
    if (child > 0 && WIFSIGNALED(*status) && WTERMSIG(*status) != SIGABRT) { \
      note_process(KILLED, child, program_invocation_short_name);            \
    }                                                                        \
    return child;                                                            \
  }
WAIT(wait, (int *status), (status))
WAIT(waitpid, (pid_t pid, int *status, int options), (pid, status, options))
WAIT(wait3, (int *status, int options, void *usage), (status, options, usage))
WAIT(wait4, (pid_t pid, int *status, int options, void *usage), (pid, status, options, usage))

/* Counters that are written before an exec that fails would count twice, so a path is looked at first. */
static void before_exec(const char *path, int searched) {
  int has_folder = !searched || strchr(path, '/');
  int found = !has_folder || syscall(SYS_faccessat, AT_FDCWD, path, X_OK) == 0;
  if (has_folder) note_access(found ? READ : MISSED, AT_FDCWD, path);
  if (!found) return;
  note_process(STARTED, getpid(), path);
  dump_before_exec();
}

HOOK(int, execve, (const char *path, char *const *argv, char *const *env)) {
  before_exec(path, 0);
  return NEXT(execve)(path, argv, COMPLETE(env));
}

HOOK(int, execvpe, (const char *file, char *const *argv, char *const *env)) {
  before_exec(file, 1);
  return NEXT(execvpe)(file, argv, COMPLETE(env));
}

HOOK(int, fexecve, (int fd, char *const *argv, char *const *env)) {
  dump_before_exec();
  return NEXT(fexecve)(fd, argv, COMPLETE(env));
}

HOOK(int, execv, (const char *path, char *const *argv)) { return hook_execve(path, argv, environ); }
HOOK(int, execvp, (const char *file, char *const *argv)) { return hook_execvpe(file, argv, environ); }

/* EXEC_WITH_LIST gathers the words of a call like execl's. The environment, if it has one, comes after them. */
#define EXEC_WITH_LIST(name, exec, has_env)                      \
  HOOK(int, name, (const char *path, char *first, ...)) {        \
    va_list list;                                                \
    size_t n = 0;                                                \
    va_start(list, first);                                       \
    for (char *word = first; word; n++) word = va_arg(list, char *); \
    va_end(list);                                                \
    char *argv[n + 1];                                           \
    argv[0] = first;                                             \
    va_start(list, first);                                       \
    for (size_t i = 1; i <= n; i++) argv[i] = va_arg(list, char *); \
    char **env = has_env ? va_arg(list, char **) : environ;      \
    va_end(list);                                                \
    return exec(path, argv, env);                                \
  }
EXEC_WITH_LIST(execl, hook_execve, 0)
EXEC_WITH_LIST(execle, hook_execve, 1)
EXEC_WITH_LIST(execlp, hook_execvpe, 0)

#define SPAWN(name)                                                                                                          \
  HOOK(int, name, (pid_t *pid, const char *path, const void *actions, const void *options, char *const *argv, char *const *env)) { \
    pid_t own;                                                                                                               \
    if (!pid) pid = &own;                                                                                                    \
    int error = NEXT(name)(pid, path, actions, options, argv, COMPLETE(env));                                                \
    if (strchr(path, '/')) note_access(error == ENOENT ? MISSED : READ, AT_FDCWD, path);                                     \
    if (!error) note_process(STARTED, *pid, path);                                                                           \
    return error;                                                                                                            \
  }
SPAWN(posix_spawn)
SPAWN(posix_spawnp)

/* These start a shell with the process's own environment. It is replaced only if it lacks something, since other threads share it. */
#define WITH_COMPLETE_ENVIRONMENT(type, name, parameters, arguments)  \
  HOOK(type, name, parameters) {                                      \
    char **own = environ, **completed = COMPLETE(own);                \
    int lacking = count_words(completed) > count_words(own);          \
    if (lacking) environ = completed;                                 \
    type result = NEXT(name) arguments;                               \
    if (lacking) environ = own;                                       \
    return result;                                                    \
  }
WITH_COMPLETE_ENVIRONMENT(int, system, (const char *command), (command))
WITH_COMPLETE_ENVIRONMENT(void *, popen, (const char *command, const char *mode), (command, mode))
