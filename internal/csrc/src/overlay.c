#include "overlay.h"

#include <errno.h>

#ifdef __linux__
#include <fcntl.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static int write_text(const char *path, const char *text) {
  int fd = open(path, O_WRONLY);
  if (fd < 0) return -1;
  ssize_t written = write(fd, text, strlen(text));
  close(fd);
  return written < 0 ? -1 : 0;
}

static int keep_id(const char *path, unsigned id) {
  char map[32];
  snprintf(map, sizeof map, "%u %u 1", id, id);
  return write_text(path, map);
}

/* Someone who may not mount may still do so in a user namespace, and keep their own ids there. */
static int enter_user_namespace(void) {
  unsigned user = geteuid(), group = getegid();
  return unshare(CLONE_NEWUSER | CLONE_NEWNS) || write_text("/proc/self/setgroups", "deny") ||
         keep_id("/proc/self/uid_map", user) || keep_id("/proc/self/gid_map", group);
}

/* A forked test would otherwise pass every check of a file's permissions. */
static int drop_capabilities(void) {
  uint32_t header[2] = {0x20080522 /* version 3 */, 0}, none[6] = {0};
  return syscall(SYS_capset, header, none) != 0;
}

/* The options name the folder by a descriptor, since a comma or a colon in its path would split them. */
static int cover_folder(const char *folder, int number, const char *more_options) {
  char upper[16], work[16], options[128];
  snprintf(upper, sizeof upper, "u%d", number);
  snprintf(work, sizeof work, "w%d", number);
  int lower = open(folder, O_PATH | O_DIRECTORY);
  snprintf(options, sizeof options, "lowerdir=/proc/self/fd/%d,upperdir=%s,workdir=%s%s", lower, upper, work, more_options);
  return lower < 0 || mkdir(upper, 0777) || mkdir(work, 0700) || mount("covpipe", folder, "overlay", 0, options) || close(lower);
}

static int lies_in_another(char **folders, int last) {
  for (int i = 0; i < last; i++) {
    size_t length = strlen(folders[i]);
    if (!strncmp(folders[last], folders[i], length) && folders[last][length] == '/') return 1;
  }
  return 0;
}

/* The descriptor was opened before the overlay hid the folder. */
static int uncover_folder(const char *folder, int real) {
  char source[32];
  snprintf(source, sizeof source, "/proc/self/fd/%d", real);
  return mount(source, folder, NULL, MS_BIND | MS_REC, NULL) || close(real);
}

int cover_folders(char **folders, const char *changes) {
  int privileged = unshare(CLONE_NEWNS) == 0;
  if (!privileged && enter_user_namespace()) return errno;
  /* No mount may spread to the rest of the system. */
  if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL)) return errno;
  if (mount("covpipe", changes, "tmpfs", 0, "size=25%") || chdir(changes)) return errno;
  int count = 0, exception = -1;
  while (folders[count]) count++;
  if (lies_in_another(folders, count - 1)) exception = open(folders[--count], O_PATH | O_DIRECTORY);
  for (int i = 0; i < count; i++) {
    if (cover_folder(folders[i], i, privileged ? "" : ",userxattr")) return errno;
  }
  if (folders[count] && uncover_folder(folders[count], exception)) return errno;
  return !privileged && drop_capabilities() ? errno : 0;
}

#else
int cover_folders(char **folders, const char *changes) {
  (void)folders, (void)changes;
  return ENOTSUP;
}
#endif
