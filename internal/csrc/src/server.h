/* The server runs requests one at a time, each in a child process, and leaves
 * none of them running when it ends. It ends when covpipe closes the requests
 * pipe, which a killed covpipe does too. */
#pragma once
#include <stdint.h>
#include <sys/types.h>

#include "page.h"

extern struct page *page;

/* The fields are those of Request in internal/run/process. */
struct request {
  uint64_t timeout, cpu, memory, file_size, output_size, capture, linger, input_size;
  char *input, *path, *dir, *stdin_path, **argv, **env;
  int shares_counters; /* with the requests before or after it, which linger */
};

/* A server's kind says how it forks, and how it gets a test's counters from memory, if it can. */
struct server_kind {
  pid_t (*fork_child)(void);
  void (*open_collector)(const char *map_path);
  const char *(*take_profile)(size_t *size);
};

/* serve returns only in a child, whose request names no program to exec. */
void serve(struct request *r, struct server_kind kind);
