/* The server as a library, preloaded into the program under test. It stands in
 * for the C library's start routine, so loading and linking happen once, while
 * the program's constructors and main run in each child. */
#include "server.h"

#include <dlfcn.h>

#include "destructors.h"

typedef int start_routine(void *main, int argc, char **argv, void *init, void *fini, routine *at_exit, void *stack_end);

/* The server works far down the stack, so that a program that reads an unset
 * local variable does not find there what earlier tests left. */
static void serve_from_afar(struct request *request) {
  volatile char gap[1 << 17];
  gap[0] = 0;
  (void)gap;
  serve(request);
}

int __libc_start_main(void *main, int argc, char **argv, void *init, void *fini, routine *at_exit, void *stack_end) {
  start_routine *start = (start_routine *)dlsym(RTLD_NEXT, "__libc_start_main");
  /* _Fork leaves out the handlers and locks that only threads need, and that
   * a fresh process would not have run either. */
  void *plain_fork = dlsym(RTLD_DEFAULT, "_Fork");
  if (plain_fork) fork_child = (pid_t(*)(void))plain_fork;
  at_exit = choose_destructors(at_exit);
  dlerror(); /* a failed look-up is not for the test to find */
  struct request request;
  serve_from_afar(&request);

  for (argc = 0; request.argv[argc]; argc++) {}
  environ = request.env; /* which does not preload this library */
  errno = 0;
  return start(main, argc, request.argv, init, fini, at_exit, stack_end);
}
