/* Notes the libraries that a test loads with dlopen, which the loader opens unseen.
 * dlopen itself is not wrapped, since it looks for a library along the paths of its caller. */
#include <fcntl.h>
#include <link.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "hooks.h"

static size_t linked; /* how many modules the process started with */

static int count_module(struct dl_phdr_info *module, size_t size, void *unused) {
  (void)module, (void)size, (void)unused;
  linked++;
  return 0;
}

__attribute__((constructor)) static void count_linked(void) { dl_iterate_phdr(count_module, NULL); }

/* A relative name leads nowhere once the process has changed its folder. */
static int note_plugin(struct dl_phdr_info *module, size_t size, void *seen) {
  (void)size;
  if (++*(size_t *)seen > linked && syscall(SYS_faccessat, AT_FDCWD, module->dlpi_name, F_OK) == 0) {
    note_access(READ, AT_FDCWD, module->dlpi_name);
  }
  return 0;
}

__attribute__((destructor)) void note_plugins(void) {
  size_t seen = 0;
  dl_iterate_phdr(note_plugin, &seen);
}

HOOK(int, dlclose, (void *handle)) {
  note_plugins();
  return NEXT(dlclose)(handle);
}
