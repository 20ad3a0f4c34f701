/* What covpipe's C code and its sandbox (internal/sandbox) agree on. */
#pragma once
#include <stdint.h>

/* A server shares this page with the sandbox. */
struct page {
  volatile uint32_t serial;        /* of the test that is running */
  volatile uint32_t dirty, dumped; /* whether it has written a file, and whether a counter file */
  volatile uint32_t accesses;      /* how often files have been used */
};

/* These go in the place of an open folder. UNSEEN, with an absolute path, keeps a call of ours
 * from counting as the test's. MESSAGE makes a call of readlinkat a message to the sandbox. */
enum { UNSEEN = -4242, MESSAGE = -4243 };
enum message_kind { ASKS_FOR_VARIABLE, LOST_VARIABLE, BEGINS_COUNTING, HAS_COUNTED };
