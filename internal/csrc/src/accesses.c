/* Notes the files that a test reads, looks for and writes, in a log that all its processes share.
 * An entry is a byte for the kind of access, an absolute path, and a NUL. In the place of the path,
 * a variable has its name, and a process its id, a space and the name of a program. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "hooks.h"

static int has_prefix(const char *text, const char *prefix) { return prefix && strncmp(text, prefix, strlen(prefix)) == 0; }

/* is_repeated keeps the log short where a test opens the same file again and again. */
static int is_repeated(const char *entry) {
  static uint64_t recent[256];
  uint64_t hash = 14695981039346656037u; /* FNV-1a */
  for (; *entry; entry++) hash = (hash ^ (unsigned char)*entry) * 1099511628211u;
  uint64_t *slot = &recent[(hash >> 32) % 256], before = *slot;
  *slot = hash;
  return before == hash;
}

/* folder_path writes the path of an open folder and a slash, and returns their length, or 0. */
static size_t folder_path(int dir, char *path) {
  long n;
  if (dir == AT_FDCWD) {
    n = syscall(SYS_getcwd, path, PATH_MAX) - 1;
  } else {
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", dir);
    n = syscall(SYS_readlinkat, AT_FDCWD, link, path, PATH_MAX - 1);
  }
  if (n <= 0 || *path != '/') return 0;
  path[n] = '/';
  return n + 1;
}

/* The log is opened for each entry, so that a test never finds a descriptor of ours. */
static void write_entry(enum access kind, int dir, const char *path) {
  char entry[PATH_MAX + 1], *whole = entry + 1;
  size_t start = 0;
  if (kind != VARIABLE && kind != STARTED && kind != KILLED && *path != '/') {
    start = folder_path(dir, whole);
    if (start == 0) return;
  }
  if (start + strlen(path) >= PATH_MAX) return;
  entry[0] = kind;
  strcpy(whole + start, path);
  /* In covpipe's scratch folders, all that matters is what a test misses among the copies of its files. */
  if (strstr(whole, "/covpipe-scratch-") && (kind != MISSED || has_prefix(whole, remembered_value(COUNTERS_FOLDER)))) return;
  if (has_prefix(whole, "/proc/") || is_repeated(entry)) return;
  int log = syscall(SYS_openat, AT_FDCWD, remembered_value(ACCESS_LOG), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (log < 0) return;
  syscall(SYS_write, log, entry, strlen(entry) + 1);
  syscall(SYS_close, log);
}

void note_access(enum access kind, int dir, const char *path) {
  int error = errno;
  if (hooks_are_on() && remembered(ACCESS_LOG) && path && *path) write_entry(kind, dir, path);
  errno = error;
}

/* note_lookup is for a call that reads or probes, just after it has returned. */
static void note_lookup(enum access kind, int done, int dir, const char *path) {
  if (done || errno != EFAULT) note_access(done ? kind : errno == ENOENT || errno == ENOTDIR ? MISSED : PROBED, dir, path);
}

/* A write that fails, as when a file exists already, has told the test something about that file. */
static void note_write(int done, int dir, const char *path) { note_lookup(WRITTEN, done, dir, path); }

static int is_empty(int fd) {
  int size = 1, error = errno;
  syscall(SYS_ioctl, fd, FIONREAD, &size);
  errno = error;
  return size == 0;
}

static void note_open(int fd, int dir, const char *path, int flags, const void *caller) {
  int done = fd >= 0;
  const char *extension = done ? strrchr(path, '.') : NULL;
  int reads = (flags & O_ACCMODE) != O_WRONLY, writes = (flags & O_ACCMODE) != O_RDONLY;
  if (extension && strcmp(extension, ".gcda") == 0 && has_prefix(path, remembered_value(COUNTERS_FOLDER))) {
    note_dump(caller);
  } else if ((flags & O_TMPFILE) != O_TMPFILE) {
    int empties = flags & (O_TRUNC | O_EXCL) || (reads && flags & O_CREAT && done && is_empty(fd));
    if (reads && !empties) note_lookup(READ, done, dir, path);
    if (writes || flags & O_CREAT) note_write(done, dir, path);
    if (reads && empties) note_lookup(READ, done, dir, path);
  }
}

#define CALLER __builtin_return_address(0)

/* WRAP defines a hook that makes the call, and then runs statements which may look at its result. */
#define WRAP(type, name, parameters, arguments, ...) \
  HOOK(type, name, parameters) {                     \
    type result = NEXT(name) arguments;              \
    __VA_ARGS__;                                     \
    return result;                                   \
  }
/* WRAP_BOTH also wraps the twin for large files. */
#define WRAP_BOTH(type, name, ...) WRAP(type, name, __VA_ARGS__) WRAP(type, name##64, __VA_ARGS__)

/* open takes a third argument only if it may make a file. */
#define MODE                                                                                       \
  ({                                                                                               \
    va_list list;                                                                                  \
    va_start(list, flags);                                                                         \
    int mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(list, int) : 0;        \
    va_end(list);                                                                                  \
    mode;                                                                                          \
  })
typedef const char *string;

WRAP_BOTH(int, open, (string path, int flags, ...), (path, flags, MODE), note_open(result, AT_FDCWD, path, flags, CALLER))
WRAP_BOTH(int, openat, (int dir, string path, int flags, ...), (dir, path, flags, MODE), note_open(result, dir, path, flags, CALLER))
WRAP(int, __open_2, (string path, int flags), (path, flags), note_open(result, AT_FDCWD, path, flags, CALLER))
WRAP(int, __open64_2, (string path, int flags), (path, flags), note_open(result, AT_FDCWD, path, flags, CALLER))
WRAP(int, __openat_2, (int dir, string path, int flags), (dir, path, flags), note_open(result, dir, path, flags, CALLER))
WRAP_BOTH(int, creat, (string path, int mode), (path, mode), note_write(result >= 0, AT_FDCWD, path))

static void note_fopen(FILE *file, string path, string mode, const void *caller) {
  int access = strchr(mode, '+') ? O_RDWR : *mode == 'r' ? O_RDONLY : O_WRONLY;
  if (path) note_open(file ? fileno(file) : -1, AT_FDCWD, path, access | (*mode == 'w' ? O_TRUNC : *mode == 'a' ? O_CREAT : 0), caller);
}
WRAP_BOTH(FILE *, fopen, (string path, string mode), (path, mode), note_fopen(result, path, mode, CALLER))
WRAP_BOTH(FILE *, freopen, (string path, string mode, FILE *file), (path, mode, file), note_fopen(result, path, mode, CALLER))

/* To read a folder is to list it. */
WRAP(void *, opendir, (string path), (path), note_lookup(READ, result != NULL, AT_FDCWD, path))
WRAP_BOTH(int, scandir, (string path, void *list, void *keep, void *order), (path, list, keep, order),
          note_lookup(READ, result >= 0, AT_FDCWD, path))

WRAP_BOTH(int, nftw, (string path, void *visit, int most, int flags), (path, visit, most, flags),
          note_lookup(READ, result != -1, AT_FDCWD, path))

/* note_pattern notes the folder in which the first wildcard is looked up. */
static void note_pattern(string pattern) {
  size_t length = strcspn(pattern, "*?[{");
  while (length > 0 && pattern[length - 1] != '/') length--;
  char folder[length + 2];
  memcpy(folder, pattern, length);
  strcpy(folder + length, ".");
  note_lookup(READ, syscall(SYS_faccessat, AT_FDCWD, folder, F_OK) == 0, AT_FDCWD, folder);
}
WRAP_BOTH(int, glob, (string pattern, int flags, void *on_error, void *found), (pattern, flags, on_error, found), note_pattern(pattern))

#define PROBE(dir) note_lookup(PROBED, result == 0, dir, path)
WRAP_BOTH(int, stat, (string path, void *status), (path, status), PROBE(AT_FDCWD))
WRAP_BOTH(int, lstat, (string path, void *status), (path, status), PROBE(AT_FDCWD))
WRAP_BOTH(int, fstatat, (int dir, string path, void *status, int flags), (dir, path, status, flags), PROBE(dir))
WRAP(int, statx, (int dir, string path, int flags, unsigned mask, void *status), (dir, path, flags, mask, status), PROBE(dir))
WRAP(int, access, (string path, int mode), (path, mode), PROBE(AT_FDCWD))
WRAP(int, eaccess, (string path, int mode), (path, mode), PROBE(AT_FDCWD))
WRAP(int, faccessat, (int dir, string path, int mode, int flags), (dir, path, mode, flags), PROBE(dir))

#ifdef SYS_newfstatat
/* A program that was built for a C library before 2.33 calls this for stat. Later ones hide it from dlsym. */
EXPORT int hook_xstat(int version, string path, void *status) __asm__("__xstat");
EXPORT int hook_xstat64(int version, string path, void *status) __asm__("__xstat64");
int hook_xstat(int version, string path, void *status) {
  int result = syscall(SYS_newfstatat, AT_FDCWD, path, status, 0);
  (void)version;
  PROBE(AT_FDCWD);
  return result;
}
int hook_xstat64(int version, string path, void *status) { return hook_xstat(version, path, status); }
#endif

#define CHANGE(dir, path) note_write(result == 0, dir, path)
WRAP(int, remove, (string path), (path), CHANGE(AT_FDCWD, path))
WRAP(int, unlink, (string path), (path), CHANGE(AT_FDCWD, path))
WRAP(int, unlinkat, (int dir, string path, int flags), (dir, path, flags), CHANGE(dir, path))
WRAP(int, rmdir, (string path), (path), CHANGE(AT_FDCWD, path))
WRAP(int, mkdir, (string path, int mode), (path, mode), CHANGE(AT_FDCWD, path))
WRAP(int, mkdirat, (int dir, string path, int mode), (dir, path, mode), CHANGE(dir, path))
WRAP(int, symlink, (string target, string path), (target, path), CHANGE(AT_FDCWD, path))
WRAP(int, symlinkat, (string target, int dir, string path), (target, dir, path), CHANGE(dir, path))
WRAP(int, rename, (string from, string to), (from, to), CHANGE(AT_FDCWD, from), CHANGE(AT_FDCWD, to))
WRAP(int, renameat, (int from_dir, string from, int to_dir, string to), (from_dir, from, to_dir, to),
     CHANGE(from_dir, from), CHANGE(to_dir, to))
WRAP(int, renameat2, (int from_dir, string from, int to_dir, string to, unsigned flags), (from_dir, from, to_dir, to, flags),
     CHANGE(from_dir, from), CHANGE(to_dir, to))

#define MADE_TEMPORARY note_access(TEMPORARY, AT_FDCWD, path)
WRAP_BOTH(int, mkstemp, (char *path), (path), MADE_TEMPORARY)
WRAP_BOTH(int, mkostemp, (char *path, int flags), (path, flags), MADE_TEMPORARY)
WRAP_BOTH(int, mkstemps, (char *path, int suffix), (path, suffix), MADE_TEMPORARY)
WRAP(char *, mkdtemp, (char *path), (path), MADE_TEMPORARY)
