/* Linked into a reference build, where gcov's own call writes the counters. */
#include <signal.h>
#include <unistd.h>

void __gcov_dump(void);

static void on_abort(int number) {
  __gcov_dump();
  _exit(1);
}

__attribute__((constructor)) static void install(void) { signal(SIGABRT, on_abort); }
