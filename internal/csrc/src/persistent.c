#include "persistent.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "counters.h"
#include "page.h"
#include "snapshot.h"

/* These exist only under a sanitizer. */
int __lsan_do_recoverable_leak_check(void) __attribute__((weak));
int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void *, size_t), void (*)(const volatile void *))
    __attribute__((weak));

/* The process gives up at an input that went wrong in any way. covpipe then runs that input alone, which shows why.
 * The system is called directly, here and below, since covpipe-runtime.c would write counters. */
static void __attribute__((noreturn)) give_up(void) {
  for (;;) syscall(SYS_exit_group, 1);
}

/* A search for leaks takes milliseconds, so it follows only an input that left other blocks than it found.
 * This sums their addresses, negated so as not to look like a pointer to one. */
static uintptr_t live_blocks;

static void count_malloc(const volatile void *block, size_t size) {
  (void)size;
  __atomic_sub_fetch(&live_blocks, (uintptr_t)block, __ATOMIC_RELAXED);
}

static void count_free(const volatile void *block) { __atomic_add_fetch(&live_blocks, (uintptr_t)block, __ATOMIC_RELAXED); }

/* A pointer that the input left on the stack would hide its leak. */
static void __attribute__((noinline)) clear_stack(void) {
  volatile long words[4096];
  for (size_t i = 0; i < sizeof words / sizeof *words; i++) words[i] = 0;
}

static int has_leaked(void) {
  if (!__lsan_do_recoverable_leak_check) return 0;
  clear_stack();
  return __lsan_do_recoverable_leak_check();
}

void covpipe_end(int status) {
  if (has_leaked()) give_up();
  for (;;) syscall(SYS_exit_group, status);
}

static uint64_t next_number(const char **at) {
  uint64_t number;
  __builtin_memcpy(&number, *at, sizeof number);
  *at += sizeof number;
  return number;
}

static const char *next_bytes(const char **at, uint64_t *size) {
  *size = next_number(at);
  *at += *size;
  return *at - *size;
}

/* A path is sent with its NUL. */
static const char *next_path(const char **at) {
  uint64_t size;
  return next_bytes(at, &size);
}

static char *reserve(size_t size) {
  char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) give_up();
  return memory;
}

static uint64_t in_nanoseconds(struct timespec t) { return (uint64_t)t.tv_sec * 1000000000 + t.tv_nsec; }

/* read_input returns when the file was last changed. Asking that of an open file spares covpipe a look-up of its path. */
static uint64_t read_input(const char *path, char *buffer, size_t size) {
  struct stat status;
  int fd = syscall(SYS_openat, UNSEEN, path, O_RDONLY | O_CLOEXEC);
  if (fd < 0 || syscall(SYS_read, fd, buffer, size) != (long)size || fstat(fd, &status) < 0 || (size_t)status.st_size != size) give_up();
  syscall(SYS_close, fd);
  return in_nanoseconds(status.st_ctim);
}

static uint64_t clock_now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return in_nanoseconds(t);
}

static int has_used_more_memory(uint64_t limit) {
  struct rusage usage;
  return limit && getrusage(RUSAGE_SELF, &usage) == 0 && (uint64_t)usage.ru_maxrss * 1024 > limit;
}

/* The C library clears this when a thread is started, if it is new enough. */
extern char __libc_single_threaded __attribute__((weak));

static int has_other_threads(void) {
  if (&__libc_single_threaded && __libc_single_threaded) return 0;
  struct stat status;
  int fd = syscall(SYS_openat, UNSEEN, "/proc/self/task", O_RDONLY | O_CLOEXEC);
  int failed = fstat(fd, &status) < 0;
  syscall(SYS_close, fd);
  return failed || status.st_nlink > 3; /* The folder has a link for each thread, and two more. */
}

/* The results are a file in memory, so that they outlast a crash. */
struct results {
  uint64_t length;   /* of the results that are complete */
  uint64_t next;     /* the place of the next input in the batch */
  char content[];
};

struct batch {
  const char *inputs, *end;
  struct counter_map *map;
  struct results *results;
  uint64_t memory_limit;
  char *buffer;
  int can_restore, first_free_fd;
  struct snapshot memory;
};

static void run_next(const struct batch *b, fuzz_target *target, pid_t process) {
  struct {
    uint64_t nanoseconds, changed, size;
  } head = {0};
  const char *at = b->inputs + b->results->next;
  uint64_t file_size = next_number(&at), size;
  const char *input = next_bytes(&at, &size);
  if (file_size != UINT64_MAX) {
    head.changed = read_input(input, b->buffer, file_size);
    input = b->buffer;
    size = file_size;
  }
  covpipe_reset_counters(b->map);
  live_blocks = 0;
  uint64_t start = clock_now();
  int rejected = target((const uint8_t *)input, size) == -1;
  head.nanoseconds = clock_now() - start;
  if (getpid() != process || !covpipe_counters_are_whole() || has_used_more_memory(b->memory_limit)) give_up();
  if (live_blocks && has_leaked()) give_up();

  char *result = b->results->content + b->results->length, *out = result + sizeof head;
  for (size_t module = 0; module < b->map->module_count && !rejected; module++) out = covpipe_write_profile(b->map, module, out);
  head.size = out - result - sizeof head;
  __builtin_memcpy(result, &head, sizeof head);
  b->results->next = at - b->inputs;
  __atomic_store_n(&b->results->length, out - b->results->content, __ATOMIC_RELEASE);
}

static int has_inputs(const struct batch *b) { return b->inputs + b->results->next < b->end; }

enum { SPENT = 114 }; /* the exit status of a copy in which nothing went wrong */

/* run_in_copy goes on until an input has changed more than a snapshot can undo. */
static void __attribute__((noreturn)) run_in_copy(const struct batch *b, fuzz_target *target) {
  pid_t process = getpid();
  if (b->can_restore) covpipe_take_snapshot(&b->memory);
  for (;;) {
    run_next(b, target, process);
    if (!b->can_restore || !has_inputs(b) || has_other_threads()) break;
    if (syscall(SYS_fcntl, b->first_free_fd, F_GETFD) >= 0) break; /* It has left a file open. */
    covpipe_restore_snapshot(&b->memory);
  }
  for (;;) syscall(SYS_exit_group, SPENT);
}

static struct results *open_results(const char *path, size_t room) {
  int fd = syscall(SYS_openat, UNSEEN, path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  room += sizeof(struct results);
  void *results = ftruncate(fd, room) < 0 ? MAP_FAILED : mmap(NULL, room, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, fd, 0);
  if (results == MAP_FAILED) give_up();
  syscall(SYS_close, fd);
  return results;
}

/* This process runs no input itself, and so stays as a fresh one is once it has started. */
void covpipe_run_batch(const char *path, fuzz_target *target) {
  struct batch b;
  b.can_restore = covpipe_find_regions(&b.memory); /* What is mapped from here on is no part of the snapshot. */
  size_t batch_size;
  const char *at = covpipe_map_file(path, &batch_size);
  if (!at || has_other_threads()) give_up();
  b.end = at + batch_size;
  b.map = covpipe_open_counters(next_path(&at));
  if (!b.map) give_up();
  if (b.map->marking) exit(0);

  const char *results_path = next_path(&at);
  b.results = open_results(results_path, next_number(&at) * (3 * sizeof(uint64_t) + covpipe_profile_room(b.map)));
  b.memory_limit = next_number(&at);
  b.buffer = reserve(next_number(&at) + 1);
  b.memory.copy = reserve(LARGEST_SNAPSHOT);
  b.inputs = at;
  syscall(SYS_close, b.first_free_fd = dup(0));
  if (__sanitizer_install_malloc_and_free_hooks) __sanitizer_install_malloc_and_free_hooks(count_malloc, count_free);

  while (has_inputs(&b)) {
    int status;
    pid_t copy = fork();
    if (copy == 0) run_in_copy(&b, target);
    if (copy < 0 || waitpid(copy, &status, 0) < 0 || !WIFEXITED(status) || WEXITSTATUS(status) != SPENT) give_up();
  }
  covpipe_end(0);
}
