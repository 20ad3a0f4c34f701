/* Makes the GNU dynamic linker run a variant of a build in place of the original,
 * however a test starts it. LD_AUDIT names this library, and COVPIPE_VARIANT a
 * folder in which each changed program or library lies under the original's path. */
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "export.h"

static const char *variant_root;

/* Returns the variant of a file, or NULL. The folder also holds links to the
 * files that have not changed, and those do not count. */
static char *variant_of(const char *path) {
  static char variant[2 * PATH_MAX];
  char original[PATH_MAX];
  struct stat old_file, new_file;
  if (!variant_root || !realpath(path, original)) return NULL;
  snprintf(variant, sizeof variant, "%s%s", variant_root, original);
  if (stat(original, &old_file) || stat(variant, &new_file) || !S_ISREG(new_file.st_mode)) return NULL;
  return old_file.st_dev == new_file.st_dev && old_file.st_ino == new_file.st_ino ? NULL : variant;
}

/* This runs before any code of the program, or of its libraries. */
__attribute__((constructor)) static void start_variant(int argc, char **argv, char **env) {
  char *variant;
  (void)argc;
  variant_root = getenv("COVPIPE_VARIANT");
  variant = variant_of("/proc/self/exe");
  if (!variant) return;
  execve(variant, argv, env);
  perror(variant);
  _exit(127);
}

EXPORT unsigned la_version(unsigned version) { return version; }

/* The linker asks this of each path at which it is about to look for a library. */
EXPORT char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
  char *variant = strchr(name, '/') ? variant_of(name) : NULL;
  (void)cookie, (void)flag;
  return variant ? variant : (char *)name;
}
