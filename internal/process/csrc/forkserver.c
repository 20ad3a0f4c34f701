/* The server as a library, preloaded into the program under test. It stands in
 * for the C library's start routine, so loading and linking happen once, while
 * the program's constructors and main run in each child. */
#include "server.h"

#include <dlfcn.h>

typedef int start_routine(void *main, int argc, char **argv, void *init, void *fini, void *loader_fini, void *stack_end);

/* The server works far down the stack, so that a program that reads an unset
 * local variable does not find there what earlier tests left. */
static void serve_from_afar(struct request *request) {
  volatile char gap[1 << 17];
  gap[0] = 0;
  (void)gap;
  serve(request);
}

int __libc_start_main(void *main, int argc, char **argv, void *init, void *fini, void *loader_fini, void *stack_end) {
  start_routine *start = (start_routine *)dlsym(RTLD_NEXT, "__libc_start_main");
  struct request request;
  serve_from_afar(&request);

  for (argc = 0; request.argv[argc]; argc++) {}
  environ = request.env; /* which does not preload this library */
  errno = 0;
  return start(main, argc, request.argv, init, fini, loader_fini, stack_end);
}
