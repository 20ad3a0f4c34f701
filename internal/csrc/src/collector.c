#include "collector.h"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include "counters.h"
#include "destructors.h"
#include "server.h"
#include "wire.h"

static struct counter_map *counter_map;
static pid_t collecting_process;
static int in_memory;

static struct shared_profile {
  size_t modules, size; /* how many modules have added their counters, and in how many bytes */
  char bytes[];
} *shared_profile;

/* A coverage runtime writes a module's counters after that module's destructors, and what
 * later destructors add is lost. To count the same, the last destructor of each module is
 * wrapped. A destructor has no argument, so each module needs a wrapper of its own. */
#define EACH_MODULE(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8) F(9) F(10) F(11) F(12) F(13) F(14) F(15)
enum { MOST_MODULES = 16 };
static routine *wrapped_destructors[MOST_MODULES];
static char module_is_finished[MOST_MODULES];

static void finish_module(size_t module) {
  wrapped_destructors[module]();
  if (!in_memory || module_is_finished[module]) return;
  module_is_finished[module] = 1;
  shared_profile->size = covpipe_write_profile(counter_map, module, shared_profile->bytes + shared_profile->size) - shared_profile->bytes;
  shared_profile->modules++;
}

#define DEFINE_WRAPPER(module) \
  static void finish_##module(void) { finish_module(module); }
#define NAME_WRAPPER(module) finish_##module,
EACH_MODULE(DEFINE_WRAPPER)
static routine *const destructor_wrappers[MOST_MODULES] = {EACH_MODULE(NAME_WRAPPER)};

/* Destructors run from the end of their array to its start. */
static int wrap_last_destructor(size_t index) {
  const struct counter_module *module = &counter_map->modules[index];
  for (ElfW(Dyn) *entry = (ElfW(Dyn) *)(uintptr_t)module->dynamic; entry && entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag != DT_FINI_ARRAY) continue;
    uintptr_t address = module->base + entry->d_un.d_ptr, page = getpagesize();
    if (mprotect((void *)(address & -page), page, PROT_READ | PROT_WRITE) < 0) return 0;
    wrapped_destructors[index] = *(routine **)address;
    *(routine **)address = destructor_wrappers[index];
    return 1;
  }
  return 0;
}

void open_collector(const char *map_path) {
  counter_map = covpipe_open_counters(map_path);
  if (!counter_map || counter_map->marking || counter_map->module_count > MOST_MODULES) return;
  for (size_t i = 0; i < counter_map->module_count; i++) {
    if (!wrap_last_destructor(i)) return;
  }
  shared_profile = map_memory(sizeof *shared_profile + covpipe_profile_room(counter_map), MAP_SHARED);
}

int collector_is_marking(void) { return counter_map && counter_map->marking; }

void start_collecting(void) {
  if (shared_profile) collecting_process = getpid();
}

void before_destructors(void) {
  in_memory = collecting_process == getpid() && !page->dumped && covpipe_counters_are_whole();
  /* A runtime whose list of objects is empty writes nothing. */
  for (size_t i = 0; in_memory && i < counter_map->module_count; i++) {
    *(void **)(uintptr_t)(counter_map->modules[i].base + counter_map->modules[i].runtime) = NULL;
  }
}

int collected_in_memory(void) { return in_memory; }

const char *take_profile(size_t *size) {
  if (!shared_profile) return NULL;
  int complete = shared_profile->modules == counter_map->module_count && shared_profile->size <= covpipe_profile_room(counter_map);
  *size = shared_profile->size;
  shared_profile->modules = shared_profile->size = 0;
  return complete ? shared_profile->bytes : NULL;
}
