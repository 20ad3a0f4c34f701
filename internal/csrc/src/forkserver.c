/* The server as a library, preloaded into the program under test. It replaces
 * the C library's start routine, so loading and linking happen once, while
 * the program's constructors and main run in each child. */
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "collector.h"
#include "destructors.h"
#include "export.h"
#include "server.h"

/* See covpipe-runtime.c. */
EXPORT const char covpipe_fork_server = 1;

typedef int start_routine(void *main, int argc, char **argv, void *init, void *fini, routine *at_exit, void *stack_end);

/* The server works far down the stack, so that a program that reads an unset
 * local variable does not find there what earlier tests left. */
static void serve_far_down_the_stack(struct request *request, pid_t (*fork_child)(void)) {
  volatile char gap[1 << 17];
  gap[0] = 0;
  (void)gap;
  serve(request, (struct server_kind){fork_child, open_collector, take_profile});
}

static routine *run_destructors;

static void end_test(void) {
  before_destructors();
  run_destructors();
}

/* All that is left to run after the program's destructors are the exit handlers of the toolchain's
 * libraries. Those of libstdc++ cost a tenth of a quick test's page faults, and only flush its output. */
static int output_is_unused;

static void skip_toolchain_handlers(int status, void *unused) {
  (void)unused;
  if (!output_is_unused || !collected_in_memory()) return;
  fflush(NULL);
  syscall(SYS_exit_group, status);
}

static int empty_main(void) { return 0; }

EXPORT int __libc_start_main(void *main, int argc, char **argv, void *init, void *fini, routine *at_exit, void *stack_end) {
  start_routine *start = (start_routine *)dlsym(RTLD_NEXT, "__libc_start_main");
  /* _Fork leaves out the handlers and locks that only threads need, and that
   * a fresh process would not have run either. */
  void *plain_fork = dlsym(RTLD_DEFAULT, "_Fork");
  run_destructors = choose_destructors(at_exit);
  if (run_destructors != at_exit) on_exit(skip_toolchain_handlers, NULL);
  dlerror(); /* a failed look-up is not for the test to find */
  struct request request;
  serve_far_down_the_stack(&request, plain_fork ? (pid_t(*)(void))plain_fork : fork);

  argv = request.argv;
  for (argc = 0; argv[argc]; argc++) {}
  environ = request.env; /* which does not preload this library */
  output_is_unused = !request.capture;
  if (!request.shares_counters) start_collecting();
  if (collector_is_marking()) main = (void *)empty_main;
  errno = 0;
  return start(main, argc, argv, init, fini, run_destructors ? end_test : NULL, stack_end);
}
