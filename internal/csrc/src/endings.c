/* Keeps the counters of a process that ends without running its destructors.
 *
 * Counters are exact only where the compiler allowed for a call not to return.
 * So they are written when the program calls _exit or abort, or fails an assert,
 * but not when a signal interrupts it or the C library aborts from within. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "hooks.h"

static volatile sig_atomic_t aborting;

static int has_default_action(int number) {
  struct sigaction action;
  return sigaction(number, NULL, &action) < 0 || action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN;
}

/* A signal is blocked while its handler runs. One that the program raised by aborting has interrupted nothing. */
static int in_signal_handler(void) {
  sigset_t blocked;
  sigprocmask(SIG_BLOCK, NULL, &blocked);
  for (int number = 1; number < 32; number++) {
    if (sigismember(&blocked, number) && !has_default_action(number) && !(aborting && number == SIGABRT)) return 1;
  }
  return 0;
}

static void dump_if_exact(void) {
  if (!in_signal_handler()) dump_counters();
}

HOOK(void, _exit, (int status)) {
  dump_if_exact();
  NEXT(_exit)(status);
}

HOOK(void, _Exit, (int status)) {
  dump_if_exact();
  NEXT(_Exit)(status);
}

static void on_abort(int number) {
  if (aborting) dump_if_exact();
  signal(number, SIG_DFL);
  raise(number);
}

static void catch_abort(void) {
  if (has_default_action(SIGABRT)) signal(SIGABRT, on_abort);
}

HOOK(void, abort, (void)) {
  aborting = 1;
  catch_abort();
  NEXT(abort)();
}

HOOK(void, __assert_fail, (const char *assertion, const char *file, unsigned line, const char *function)) {
  aborting = 1;
  catch_abort();
  NEXT(__assert_fail)(assertion, file, line, function);
}

__attribute__((constructor)) static void watch_endings(void) {
  static const char option[] = "COVPIPE_MEASURE_ABORTS";
  at_quick_exit(dump_if_exact); /* The handler that is registered first runs last. */
  /* A framework with a handler of its own passes the signal on to the one that it found. */
  if (lookup_variable(environ, option, strlen(option))) catch_abort();
}
