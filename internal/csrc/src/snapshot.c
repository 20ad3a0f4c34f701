#include "snapshot.h"

#include <fcntl.h>
#include <malloc.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "page.h"

/* grow_heap spares each input from asking the kernel for memory. It returns how much at the heap's end holds nothing. */
static size_t grow_heap(void) {
#ifdef __GLIBC__
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  enum { CHUNK_HEAD = 32 };
  mallopt(M_TOP_PAD, SPARE_HEAP);
  mallopt(M_TRIM_THRESHOLD, 4 * SPARE_HEAP);
  mallopt(M_MMAP_THRESHOLD, SPARE_HEAP);
  void *volatile block = malloc(SPARE_HEAP / 2);
  free(block);
  int unused = mallinfo().keepcost;
  return unused > CHUNK_HEAD ? unused - CHUNK_HEAD : 0;
#else
  return 0;
#endif
}

static const char *parse_address(const char *at, char **address) {
  uintptr_t value = 0;
  for (; *at != '-' && *at != ' '; at++) value = 16 * value + (*at <= '9' ? *at - '0' : *at - 'a' + 10);
  *address = (char *)value;
  return at + 1;
}

int covpipe_find_regions(struct snapshot *s) {
  char maps[1 << 16];
  size_t unused = grow_heap(), length = 0;
  int fd = syscall(SYS_openat, UNSEEN, "/proc/self/maps", O_RDONLY | O_CLOEXEC);
  for (long got; (got = syscall(SYS_read, fd, maps + length, sizeof maps - length)) > 0;) length += got;
  syscall(SYS_close, fd);
  s->count = s->size = 0;
  s->heap_end = (char *)syscall(SYS_brk, 0);
  if (length == 0 || length == sizeof maps) return 0;
  for (const char *at = maps; at < maps + length; at++) {
    char *start, *end;
    at = parse_address(parse_address(at, &start), &end);
    if (at[1] == 'w' && at[3] == 'p' && (maps < start || maps >= end)) {
      if (start < s->heap_end && s->heap_end <= end && unused < (size_t)(s->heap_end - start)) end = s->heap_end - unused;
      if (s->count == MOST_REGIONS || (size_t)(end - start) > LARGEST_SNAPSHOT - s->size) return 0;
      s->regions[s->count++] = (struct region){start, (size_t)(end - start)};
      s->size += end - start;
    }
    while (*at != '\n') at++;
  }
  return 1;
}

void covpipe_take_snapshot(const struct snapshot *s) {
  char *copy = s->copy;
  for (const struct region *r = s->regions; r < s->regions + s->count; copy += r++->size) memcpy(copy, r->start, r->size);
}

void covpipe_restore_snapshot(const struct snapshot *s) {
  syscall(SYS_brk, s->heap_end);
  const char *copy = s->copy;
  for (const struct region *r = s->regions; r < s->regions + s->count; copy += r++->size) memcpy(r->start, copy, r->size);
}
