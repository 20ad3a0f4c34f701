#include "wire.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "descendants.h"

void *map_memory(size_t size, int sharing) {
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, sharing | MAP_ANON | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) quit();
  return memory;
}

int write_all(int fd, const char *data, size_t size) {
  while (size > 0) {
    ssize_t n = write(fd, data, size);
    if (n < 0) return -1;
    data += n, size -= n;
  }
  return 0;
}

static void receive_bytes(char *data, size_t size) {
  while (size > 0) {
    ssize_t n = read(REQUESTS, data, size);
    if (n <= 0) quit();
    data += n, size -= n;
  }
}

void receive(struct message *m) {
  uint64_t size;
  receive_bytes((char *)&size, sizeof size);
  size_t rounded = (size + 15) & ~(size_t)15, needed = rounded * (1 + sizeof(char *));
  if (needed > m->capacity) {
    if (m->memory) munmap(m->memory, m->capacity);
    m->capacity = 2 * needed;
    m->memory = map_memory(m->capacity, MAP_PRIVATE);
  }
  receive_bytes(m->memory, size);
  m->at = m->memory;
  m->end = m->memory + size;
  m->pointers = (char **)(m->memory + rounded);
}

uint64_t take_number(struct message *m) {
  uint64_t number;
  memcpy(&number, m->at, sizeof number);
  m->at += sizeof number;
  return number;
}

char *take_bytes(struct message *m, size_t size) {
  m->at += size;
  return m->at - size;
}

char *take_string(struct message *m) { return take_bytes(m, strlen(m->at) + 1); }

char **take_list(struct message *m) {
  char **list = m->pointers;
  for (uint64_t n = take_number(m); n > 0; n--) *m->pointers++ = take_string(m);
  *m->pointers++ = NULL;
  return list;
}

enum { OUTBOX_SIZE = 1 << 19 };
struct frame_header {
  uint32_t kind, index, size;
};
static char *outbox;
static size_t outbox_used;

void open_outbox(void) {
  outbox = map_memory(OUTBOX_SIZE, MAP_PRIVATE);
#ifdef MADV_DONTFORK
  madvise(outbox, OUTBOX_SIZE, MADV_DONTFORK); /* or each fork makes its pages fault again */
#endif
}

void flush_outbox(void) {
  if (write_all(REPLIES, outbox, outbox_used) < 0) quit();
  outbox_used = 0;
}

char *begin_frame(void) {
  if (outbox_used + sizeof(struct frame_header) + PART_SIZE > OUTBOX_SIZE) flush_outbox();
  return outbox + outbox_used + sizeof(struct frame_header);
}

void end_frame(enum frame_kind kind, uint32_t index, uint32_t size) {
  struct frame_header header = {kind, index, size};
  memcpy(outbox + outbox_used, &header, sizeof header);
  outbox_used += sizeof header + size;
}

void send_numbers(enum frame_kind kind, uint32_t index, const uint64_t numbers[NUMBERS]) {
  memcpy(begin_frame(), numbers, NUMBERS * sizeof *numbers);
  end_frame(kind, index, NUMBERS * sizeof *numbers);
}
