/* Ends in the way that its argument names. With LIBRARY it is the half that ends,
 * and with REFERENCE it is a set of wrappers that call the coverage runtime by its public name. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define ON(name) if (!strcmp(how, name))

#if defined LIBRARY
static void interrupted(int number) { _exit(0); }

void finish(const char *how) {
  char *argv[] = {"true", NULL};
  ON("_exit") _exit(0);
  ON("_Exit") _Exit(0);
  ON("quick_exit") quick_exit(0);
  ON("execv") execv("/bin/true", argv);
  ON("execlp") execlp("true", "true", NULL);
  ON("fexecve") fexecve(open("/bin/true", O_RDONLY), argv, environ);
  ON("failed-exec") execv("/nowhere", argv);
  ON("clearenv") clearenv();
  ON("child-abort") abort();
  ON("child-_exit") _exit(0);
  ON("handler") signal(SIGUSR1, interrupted), raise(SIGUSR1);
}

#elif defined REFERENCE
void __gcov_dump(void), __real__exit(int);
void __wrap__exit(int status) {
  if (!getenv("SHARES_MEMORY")) __gcov_dump();
  __real__exit(status);
}
void __wrap__Exit(int status) { __wrap__exit(status); }
void __wrap_quick_exit(int status) { __wrap__exit(status); }
void __wrap_abort(void) { __wrap__exit(0); }
void __wrap_fexecve(void) { __wrap__exit(0); }
void __wrap_clearenv(void) {}

#else
void finish(const char *how);
static volatile int total;

__attribute__((destructor(200))) static void farewell(void) { total++; }

int main(int argc, char **argv) {
  const char *how = argv[1];
  ON("vfork") if (vfork() == 0) _exit(0);
  if (strncmp(how, "child-", 6) != 0 || fork() == 0) finish(how);
  while (wait(NULL) > 0) total++;
  return 0;
}
#endif
