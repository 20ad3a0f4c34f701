/* Makes the coverage runtimes of a process write their counters.
 *
 * Every instrumented module has its own copy of the runtime, whose symbols are
 * hidden. But GCC's and Clang's both write from a destructor whose priority is
 * below any that a program may use, which puts it first in the module's array. */
#include <errno.h>
#include <link.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hooks.h"

typedef void destructor(void);

EXPORT void __asan_init(void) __attribute__((weak));

static const void *last_dumper;
static int has_dumped;

void note_dump(const void *address) {
  last_dumper = address;
  has_dumped |= hooks_are_on(); /* The fork server opens such files too. */
}

/* counters.c asks this. */
EXPORT int covpipe_has_dumped(void) { return has_dumped; }

static char *segment_start(const struct dl_phdr_info *module, int i) { return (char *)module->dlpi_addr + module->dlpi_phdr[i].p_vaddr; }

static int holds_address(const struct dl_phdr_info *module, const char *address) {
  for (int i = 0; i < module->dlpi_phnum; i++) {
    const char *start = segment_start(module, i);
    if (module->dlpi_phdr[i].p_type == PT_LOAD && address >= start && address < start + module->dlpi_phdr[i].p_memsz) return 1;
  }
  return 0;
}

/* memmem would not do: AddressSanitizer forbids it to read the gaps between constants. */
static int holds_text(const struct dl_phdr_info *module, const char *text) {
  for (int i = 0; i < module->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
    if (segment->p_type != PT_LOAD || (segment->p_flags & (PF_R | PF_W)) != PF_R) continue;
    for (register const char *at = segment_start(module, i), *end = at + segment->p_filesz; at < end; at++) {
      register size_t same = 0;
      while (text[same] && at + same < end && at[same] == text[same]) same++;
      if (!text[same]) return 1;
    }
  }
  return 0;
}

static size_t dynamic_entry(const struct dl_phdr_info *module, long tag) {
  for (int i = 0; i < module->dlpi_phnum; i++) {
    if (module->dlpi_phdr[i].p_type != PT_DYNAMIC) continue;
    for (ElfW(Dyn) *entry = (ElfW(Dyn) *)segment_start(module, i); entry->d_tag != DT_NULL; entry++) {
      if (entry->d_tag == tag) return entry->d_un.d_val;
    }
  }
  return 0;
}

static size_t count_destructors(const struct dl_phdr_info *module) { return dynamic_entry(module, DT_FINI_ARRAYSZ) / sizeof(destructor *); }

/* The name of a variable gives the runtime away. Counting destructors first spares most libraries the search. */
static int is_instrumented(const struct dl_phdr_info *module) {
  static const char mark[] = "GCOV_PREFIX_STRIP";
  return count_destructors(module) > 1 && !holds_address(module, mark) && holds_text(module, mark);
}

static int needs_dump(struct dl_phdr_info *module, size_t size, void *dumped) {
  (void)size;
  return !holds_address(module, dumped) && is_instrumented(module);
}

/* The program's own destructors must not run, since this ending never reaches
 * them. Only AddressSanitizer's come before the runtime's, and they do no harm. */
static int dump_module(struct dl_phdr_info *module, size_t size, void *dumped) {
  if (!needs_dump(module, size, dumped)) return 0;
  destructor **array = (destructor **)(module->dlpi_addr + dynamic_entry(module, DT_FINI_ARRAY));
  size_t most = __asan_init ? count_destructors(module) : 1;
  last_dumper = NULL;
  for (size_t i = 0; i < most && !last_dumper; i++) array[i]();
  return 0;
}

void dump_counters(void) {
  if (!owns_counters()) return;
  note_plugins();
  dl_iterate_phdr(dump_module, NULL);
}

/* A runtime writes only once, so a copy of the process does it here. The copy
 * sends no signal when it ends, and so the program never hears of it. Where the
 * compiler saw the exec, that module has just written its counters by itself. */
void dump_before_exec(void) {
  void *dumped = (void *)last_dumper;
  last_dumper = NULL;
  if (!owns_counters() || !dl_iterate_phdr(needs_dump, dumped)) return;
  pid_t copy = syscall(SYS_clone, 0, 0, 0, 0, 0);
  if (copy == 0) {
    signal(SIGALRM, SIG_DFL);
    alarm(5); /* Another thread may have held a lock that the runtime needs. */
    dl_iterate_phdr(dump_module, dumped);
    syscall(SYS_exit_group, 0);
  }
  if (copy > 0) TEMP_FAILURE_RETRY(syscall(SYS_wait4, copy, NULL, __WALL, NULL));
}
