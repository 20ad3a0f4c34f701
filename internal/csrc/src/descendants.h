/* The processes that a test has started: what the system tells of them, and how they are ended. */
#pragma once
#include <stdint.h>
#include <sys/types.h>

/* The running test, which leads a process group. It is not positive between tests. */
extern pid_t child;

struct descendants {
  int signalled;
  uint64_t most_resident;
};

/* adopt_orphans makes orphans the caller's children, even those that called setsid. */
void adopt_orphans(void);
void die_with_parent(void);
uint64_t count_threads(void);
/* signal_descendants signals every process below the caller. Signal 0 only looks at them. */
struct descendants signal_descendants(int signal);

/* children_remain also collects the statuses of the children that have ended. */
int children_remain(void);
void kill_descendants(void);
/* quit ends the caller and all below it, as when covpipe has gone. */
void quit(void) __attribute__((noreturn));
