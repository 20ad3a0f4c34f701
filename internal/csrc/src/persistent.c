#include "persistent.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "counters.h"
#include "page.h"

/* These exist only under a sanitizer. */
int __lsan_do_recoverable_leak_check(void) __attribute__((weak));
int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void *, size_t), void (*)(const volatile void *))
    __attribute__((weak));

/* The process gives up at an input that went wrong in any way. covpipe then runs that input alone, which shows why.
 * The system is called directly, here and below, since covpipe-runtime.c would write counters. */
static void __attribute__((noreturn)) give_up(void) {
  for (;;) syscall(SYS_exit_group, 1);
}

/* A search for leaks takes milliseconds, so it follows only an input that allocated more often than it freed. */
static long unfreed_blocks;

static void count_malloc(const volatile void *block, size_t size) {
  (void)block;
  (void)size;
  __atomic_add_fetch(&unfreed_blocks, 1, __ATOMIC_RELAXED);
}

static void count_free(const volatile void *block) {
  (void)block;
  __atomic_sub_fetch(&unfreed_blocks, 1, __ATOMIC_RELAXED);
}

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

void covpipe_run_batch(const char *path, fuzz_target *target) {
  size_t batch_size;
  const char *at = covpipe_map_file(path, &batch_size);
  if (!at) give_up();
  const char *end = at + batch_size;
  struct counter_map *map = covpipe_open_counters(next_path(&at));
  if (!map) give_up();
  if (map->marking) exit(0);

  int results = syscall(SYS_openat, UNSEEN, next_path(&at), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  uint64_t memory_limit = next_number(&at);
  char *buffer = reserve(next_number(&at) + 1);
  struct result {
    uint64_t nanoseconds, changed, size;
    char profile[];
  } *result = (struct result *)reserve(sizeof *result + covpipe_profile_room(map));
  pid_t process = getpid();
  if (__sanitizer_install_malloc_and_free_hooks) __sanitizer_install_malloc_and_free_hooks(count_malloc, count_free);

  while (at < end) {
    uint64_t file_size = next_number(&at), size;
    const char *input = next_bytes(&at, &size);
    result->changed = 0;
    if (file_size != UINT64_MAX) {
      result->changed = read_input(input, buffer, file_size);
      input = buffer;
      size = file_size;
    }
    covpipe_reset_counters(map);
    unfreed_blocks = 0;
    uint64_t start = clock_now();
    int rejected = target((const uint8_t *)input, size) == -1;
    result->nanoseconds = clock_now() - start;
    if (getpid() != process || !covpipe_counters_are_whole() || has_used_more_memory(memory_limit)) give_up();
    if (unfreed_blocks > 0 && has_leaked()) give_up();

    char *out = result->profile;
    for (size_t module = 0; module < map->module_count && !rejected; module++) out = covpipe_write_profile(map, module, out);
    result->size = out - result->profile;
    if (syscall(SYS_write, results, result, out - (char *)result) != out - (char *)result) give_up();
  }
  covpipe_end(0);
}
