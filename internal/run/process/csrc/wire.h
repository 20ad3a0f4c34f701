/* The server's end of the protocol that wire.go describes.
 *
 * Nothing in the server calls malloc, so that every forked test finds the
 * heap as a fresh process would. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { VERSION = 1, REQUESTS = 3, REPLIES = 4 };
enum frame_kind { HELLO, OUTPUT, FILE_PART, END };
enum ending { EXITED, SIGNALLED, TIMED_OUT, OUT_OF_MEMORY, NO_STDIN, NO_DIR, NO_PROGRAM, NO_SCRATCH, NO_RESOURCES };

static void quit(void) __attribute__((noreturn));

static void *map(size_t size, int sharing) {
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, sharing | MAP_ANON | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) quit();
  return memory;
}

static int write_all(int fd, const char *data, size_t size) {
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

/* A message is parsed in place. Behind its bytes is room for the pointers of
 * its lists, of which there are fewer than bytes. */
struct message {
  char *memory, *at, *end;
  char **pointers;
  size_t capacity;
};

static void receive(struct message *m) {
  uint64_t size;
  receive_bytes((char *)&size, sizeof size);
  size_t rounded = (size + 15) & ~(size_t)15, needed = rounded * (1 + sizeof(char *));
  if (needed > m->capacity) {
    if (m->memory) munmap(m->memory, m->capacity);
    m->capacity = 2 * needed;
    m->memory = map(m->capacity, MAP_PRIVATE);
  }
  receive_bytes(m->memory, size);
  m->at = m->memory;
  m->end = m->memory + size;
  m->pointers = (char **)(m->memory + rounded);
}

static uint64_t take_number(struct message *m) {
  uint64_t number;
  memcpy(&number, m->at, sizeof number);
  m->at += sizeof number;
  return number;
}

static char *take_bytes(struct message *m, size_t size) {
  m->at += size;
  return m->at - size;
}

static char *take_string(struct message *m) { return take_bytes(m, strlen(m->at) + 1); }

static char **take_list(struct message *m) {
  char **list = m->pointers;
  for (uint64_t n = take_number(m); n > 0; n--) *m->pointers++ = take_string(m);
  *m->pointers++ = NULL;
  return list;
}

/* Replies gather in the outbox, so that covpipe wakes once for many tests. */
enum { OUTBOX_SIZE = 1 << 19, PART_SIZE = 1 << 16 };
struct frame_header {
  uint32_t kind, index, size;
};
static char *outbox;
static size_t outbox_used;

static void open_outbox(void) {
  outbox = map(OUTBOX_SIZE, MAP_PRIVATE);
#ifdef MADV_DONTFORK
  madvise(outbox, OUTBOX_SIZE, MADV_DONTFORK); /* or each fork makes its pages fault again */
#endif
}

static void flush(void) {
  if (write_all(REPLIES, outbox, outbox_used) < 0) quit();
  outbox_used = 0;
}

/* begin_frame returns room for a payload of up to PART_SIZE bytes. */
static char *begin_frame(void) {
  if (outbox_used + sizeof(struct frame_header) + PART_SIZE > OUTBOX_SIZE) flush();
  return outbox + outbox_used + sizeof(struct frame_header);
}

static void end_frame(enum frame_kind kind, uint32_t index, uint32_t size) {
  struct frame_header header = {kind, index, size};
  memcpy(outbox + outbox_used, &header, sizeof header);
  outbox_used += sizeof header + size;
}

static void send_numbers(enum frame_kind kind, uint32_t index, uint64_t first, uint64_t second) {
  uint64_t numbers[] = {first, second};
  memcpy(begin_frame(), numbers, sizeof numbers);
  end_frame(kind, index, sizeof numbers);
}
