/* Preloaded to keep the counters of a program that aborts.
 *
 * Counters are exact only where the compiler allowed for a call not to return.
 * So they are written after a call of abort or a failed assert, but not when
 * the C library aborts from within (as in free) or the signal is sent. */
#include <dlfcn.h>
#include <link.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "export.h"

static volatile sig_atomic_t deliberate;

EXPORT void abort(void) {
  deliberate = 1;
  ((void (*)(void))dlsym(RTLD_NEXT, "abort"))();
  _exit(127);
}

EXPORT void __assert_fail(const char *assertion, const char *file, unsigned line, const char *function) {
  deliberate = 1;
  ((void (*)(const char *, const char *, unsigned, const char *))dlsym(RTLD_NEXT, "__assert_fail"))(assertion, file, line, function);
  _exit(127);
}

/* Every instrumented module has its own copy of gcov's runtime. Its symbols
 * are hidden, but the name of this variable gives it away. */
static int is_instrumented(const struct dl_phdr_info *module) {
  static const char mark[] = "GCOV_PREFIX_STRIP";
  for (int i = 0; i < module->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
    if (segment->p_type != PT_LOAD || (segment->p_flags & (PF_R | PF_W)) != PF_R) continue;
    const char *found = memmem((char *)module->dlpi_addr + segment->p_vaddr, segment->p_filesz, mark, sizeof mark);
    if (found) return found != mark;
  }
  return 0;
}

/* GCC writes counters from a destructor whose priority is below any that a
 * program may use, which puts it first in the module's array. The others must
 * not run: they would count code that an abort never reaches. */
static int write_counters(struct dl_phdr_info *module, size_t size, void *unused) {
  (void)size, (void)unused;
  if (!is_instrumented(module)) return 0;
  for (int i = 0; i < module->dlpi_phnum; i++) {
    if (module->dlpi_phdr[i].p_type != PT_DYNAMIC) continue;
    for (ElfW(Dyn) *entry = (void *)(module->dlpi_addr + module->dlpi_phdr[i].p_vaddr); entry->d_tag != DT_NULL; entry++) {
      if (entry->d_tag == DT_FINI_ARRAY) (*(void (**)(void))(module->dlpi_addr + entry->d_un.d_ptr))();
    }
  }
  return 0;
}

static void on_abort(int number) {
  if (deliberate) dl_iterate_phdr(write_counters, NULL);
  signal(number, SIG_DFL);
  raise(number);
}

__attribute__((constructor)) static void install(void) { signal(SIGABRT, on_abort); }
