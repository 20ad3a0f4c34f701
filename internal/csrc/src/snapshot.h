/* Copies the writable memory of this process, and puts it back after each input. That covers globals, function statics,
 * thread-local variables and the heap, those of the C library too. */
#pragma once
#include <stddef.h>

/* Beyond LARGEST_SNAPSHOT a fork is quicker than a copy. A sanitizer's memory is always beyond it. */
enum { MOST_REGIONS = 256, LARGEST_SNAPSHOT = 2 << 20, SPARE_HEAP = 16 << 20 };

struct snapshot {
  struct region {
    char *start;
    size_t size;
  } regions[MOST_REGIONS];
  size_t count, size;
  char *heap_end, *copy;
};

/* covpipe_find_regions lists the private, writable mappings but for the stack. It returns whether they are worth copying. */
int covpipe_find_regions(struct snapshot *s);

void covpipe_take_snapshot(const struct snapshot *s);
void covpipe_restore_snapshot(const struct snapshot *s);
