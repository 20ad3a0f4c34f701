/* What the system tells of the processes that a test has started. */
#pragma once
#include <stdint.h>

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
