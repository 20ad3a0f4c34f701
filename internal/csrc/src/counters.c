#include "counters.h"

#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "page.h"

enum { MARK_SHIFT = 36, LONGEST_VARINT = 10 };

/* A span is a run of one function's counters that lie side by side. */
struct counter_span {
  uint64_t address, count;
  uint64_t object, function, first; /* its place in a profile */
};

static unsigned long long libraries_loaded;

/* In the map's file the spans follow the modules, and then comes the value that each counter is reset to. */
static struct counter_span *spans_of(const struct counter_map *map) { return (struct counter_span *)(map->modules + map->module_count); }

static uint64_t *counters_of(const struct counter_module *module, const struct counter_span *span) {
  return (uint64_t *)(uintptr_t)(module->base + span->address);
}

static int open_and_stat(const char *path, struct stat *status) {
  int fd = syscall(SYS_openat, *path == '/' ? UNSEEN : AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  if (fd >= 0 && fstat(fd, status) < 0) {
    close(fd);
    return -1;
  }
  return fd;
}

char *covpipe_map_file(const char *path, size_t *size) {
  struct stat status;
  int fd = open_and_stat(path, &status);
  if (fd < 0) return NULL;
  *size = status.st_size;
  char *content = mmap(NULL, *size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
  close(fd);
  return content == MAP_FAILED ? NULL : content;
}

static void mark_counters(const struct counter_map *map, const struct counter_module *module) {
  for (struct counter_span *span = spans_of(map) + module->first_span; span < spans_of(map) + module->end_span; span++) {
    for (uint64_t i = 0; i < span->count; i++) counters_of(module, span)[i] += (span->first + i + 1) << MARK_SHIFT;
  }
}

struct module_search {
  struct counter_map *map;
  size_t visited, found;
};

static int find_module(struct dl_phdr_info *loaded, size_t size, void *argument) {
  struct module_search *search = argument;
  struct stat status = {0};
  (void)size;
  libraries_loaded = loaded->dlpi_adds;
  if (search->visited++ > 0) { /* The program comes first. */
    const char *slash = loaded->dlpi_name;
    while (*slash && *slash != '/') slash++;
    int fd = *slash ? open_and_stat(loaded->dlpi_name, &status) : -1; /* The kernel's own library has no file. */
    if (fd < 0) return 0;
    close(fd);
  }
  for (struct counter_module *module = search->map->modules; module < search->map->modules + search->map->module_count; module++) {
    if (module->size != (uint64_t)status.st_size || module->date != status.st_mtim.tv_sec * 1000000000ull + status.st_mtim.tv_nsec) continue;
    module->base = loaded->dlpi_addr;
    for (int i = 0; i < loaded->dlpi_phnum; i++) {
      if (loaded->dlpi_phdr[i].p_type == PT_DYNAMIC) module->dynamic = module->base + loaded->dlpi_phdr[i].p_vaddr;
    }
    if (search->map->marking) mark_counters(search->map, module);
    search->found++;
  }
  return 0;
}

struct counter_map *covpipe_open_counters(const char *path) {
  size_t size;
  struct module_search search = {(struct counter_map *)covpipe_map_file(path, &size), 0, 0};
  if (!search.map) return NULL;
  dl_iterate_phdr(find_module, &search);
  return search.map->marking || search.found == search.map->module_count ? search.map : NULL;
}

size_t covpipe_profile_room(const struct counter_map *map) { return (3 * map->span_count + 2 * map->counter_count) * LONGEST_VARINT; }

static char *put_varint(register char *out, register uint64_t number) {
  for (; number >= 0x80; number >>= 7) *out++ = number | 0x80;
  *out++ = number;
  return out;
}

/* The fork server is built without optimisation, so this loop's variables are marked register to keep it quick. */
char *covpipe_write_profile(const struct counter_map *map, size_t module, char *out) {
  const struct counter_module *m = &map->modules[module];
  const struct counter_span *open = NULL; /* the span that began the record in hand */
  uint64_t last = 0;
  for (register const struct counter_span *span = spans_of(map) + m->first_span, *end = spans_of(map) + m->end_span; span < end; span++) {
    register const uint64_t *counters = (const uint64_t *)(uintptr_t)(m->base + span->address);
    for (register uint64_t i = 0, count = span->count; i < count; i++) {
      if (!counters[i]) continue;
      if (!open || open->object != span->object || open->function != span->function) {
        if (open) *out++ = 0;
        out = put_varint(put_varint(out, span->object), span->function);
        open = span;
        last = -1;
      }
      out = put_varint(put_varint(out, span->first + i - last), counters[i]);
      last = span->first + i;
    }
  }
  if (open) *out++ = 0;
  return out;
}

void covpipe_reset_counters(const struct counter_map *map) {
  const uint64_t *value = (const uint64_t *)(spans_of(map) + map->span_count);
  for (const struct counter_module *module = map->modules; module < map->modules + map->module_count; module++) {
    for (struct counter_span *span = spans_of(map) + module->first_span; span < spans_of(map) + module->end_span; span++) {
      uint64_t *counters = counters_of(module, span);
      for (uint64_t i = 0, count = span->count; i < count; i++) counters[i] = *value++;
    }
  }
}

static int has_loaded_more(struct dl_phdr_info *first, size_t size, void *unused) {
  (void)size;
  (void)unused;
  return first->dlpi_adds == libraries_loaded ? -1 : 1;
}

/* A child is either still there to be waited for, or has left its usage behind, unless the program ignores its children. */
static int has_had_child(void) {
  struct rusage usage;
  struct sigaction action;
  siginfo_t child;
  if (syscall(SYS_waitid, P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT | __WALL, &usage) == 0) return 1;
  if (getrusage(RUSAGE_CHILDREN, &usage) < 0 || usage.ru_maxrss > 0 || usage.ru_minflt > 0) return 1;
  return sigaction(SIGCHLD, NULL, &action) < 0 || action.sa_handler == SIG_IGN || action.sa_flags & SA_NOCLDWAIT;
}

int covpipe_counters_are_whole(void) {
  return dl_iterate_phdr(has_loaded_more, NULL) < 0 && !has_had_child();
}
