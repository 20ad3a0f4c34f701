#include "destructors.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

static routine *every_destructor, **destructors, *last_destructor;
static size_t destructor_count;
static struct link_map *last_module;

static void program_destructors(void) {
  if (last_module->l_next) { /* the test has opened a library */
    every_destructor();
    return;
  }
  while (destructor_count > 0) destructors[--destructor_count]();
  if (last_destructor) last_destructor();
}

static int is_toolchain_library(const char *path) {
  static const char *const names[] = {"linux-vdso.so", "ld-linux", "libc.so", "libm.so", "libdl.so",
                                      "libpthread.so", "libgcc_s.so", "libstdc++.so"};
  const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    if (strncmp(name, names[i], strlen(names[i])) == 0) return 1;
  }
  return 0;
}

routine *choose_destructors(routine *loaders) {
  struct r_debug *loaded = dlsym(RTLD_DEFAULT, "_r_debug");
  if (!loaded || !loaders) return loaders;
  struct link_map *program = loaded->r_map;
  for (last_module = program; last_module->l_next;) {
    last_module = last_module->l_next;
    if (last_module->l_ld != _DYNAMIC && !is_toolchain_library(last_module->l_name)) return loaders;
  }
  for (ElfW(Dyn) *entry = program->l_ld; entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag == DT_FINI) last_destructor = (routine *)(program->l_addr + entry->d_un.d_ptr);
    if (entry->d_tag == DT_FINI_ARRAY) destructors = (routine **)(program->l_addr + entry->d_un.d_ptr);
    if (entry->d_tag == DT_FINI_ARRAYSZ) destructor_count = entry->d_un.d_val / sizeof *destructors;
  }
  every_destructor = loaders;
  return program_destructors;
}
