/* The fuzz driver's persistent mode: many inputs in one process, with the counters read and reset after each. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/* A target runs one input, and returns -1 to reject it. */
typedef int fuzz_target(const uint8_t *data, size_t size);

/* covpipe_run_batch runs the inputs that a file lists (see internal/run/measure/persistent.go), and ends the process. */
void covpipe_run_batch(const char *path, fuzz_target *target);

/* covpipe_end ends the process without a .gcda file. Its status says whether LeakSanitizer found a leak, or else is this one. */
void covpipe_end(int status) __attribute__((noreturn));
