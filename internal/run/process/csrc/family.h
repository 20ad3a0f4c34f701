/* What the system tells of the processes that a test has started. */

#ifdef __linux__
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum { MAXRSS_UNIT = 1024 };

/* Orphans become the server's children, even those that called setsid. */
static void adopt_orphans(void) { prctl(PR_SET_CHILD_SUBREAPER, 1); }

static void die_with_parent(void) { prctl(PR_SET_PDEATHSIG, SIGKILL); }

struct process {
  pid_t id, parent;
  uint64_t threads, resident;
};

/* read_process parses /proc/NAME/stat; proc(5) numbers its fields. */
static int read_process(const char *name, struct process *p) {
  char path[64] = "/proc/", text[1024];
  int fd = open(strcat(strncat(path, name, 32), "/stat"), O_RDONLY);
  if (fd < 0) return 0;
  ssize_t n = read(fd, text, sizeof text - 1);
  close(fd);
  text[n < 0 ? 0 : n] = 0;
  char *at = strrchr(text, ')');
  if (!at) return 0;
  at += strlen(") S");
  long long field[25];
  for (int i = 4; i <= 24; i++) field[i] = strtoll(at, &at, 10);
  *p = (struct process){atoi(text), field[4], field[20], field[24] * getpagesize()};
  return 1;
}

static uint64_t count_threads(void) {
  struct process self;
  return read_process("self", &self) ? self.threads : 1;
}

static int descends_from(struct process p, pid_t ancestor) {
  while (p.parent != ancestor) {
    char digits[16] = {0}, *name = digits + sizeof digits - 1;
    for (pid_t rest = p.parent; rest > 0; rest /= 10) *--name = '0' + rest % 10;
    if (p.parent <= 1 || !read_process(name, &p)) return 0;
  }
  return 1;
}

struct census {
  int signalled;
  uint64_t most_resident;
};

/* signal_descendants signals every process below the server; signal 0 only looks. */
static struct census signal_descendants(int signal) {
  struct entry {
    uint64_t inode, offset;
    unsigned short size;
    char type, name[];
  };
  struct census census = {0, 0};
  uint64_t entries[1024];
  int proc = open("/proc", O_RDONLY);
  for (long n; (n = syscall(SYS_getdents64, proc, entries, sizeof entries)) > 0;) {
    for (long at = 0; at < n;) {
      struct entry *entry = (struct entry *)((char *)entries + at);
      struct process p;
      at += entry->size;
      if (!atoi(entry->name) || !read_process(entry->name, &p) || !descends_from(p, getpid())) continue;
      census.signalled += kill(p.id, signal) == 0;
      if (p.resident > census.most_resident) census.most_resident = p.resident;
    }
  }
  close(proc);
  return census;
}

#else
/* Elsewhere a test is known by its process group, and its memory once it has ended. */

enum { MAXRSS_UNIT = 1 };

struct census {
  int signalled;
  uint64_t most_resident;
};

static void adopt_orphans(void) {}
static void die_with_parent(void) {}
static uint64_t count_threads(void) { return 1; }
static struct census signal_descendants(int signal) { return (struct census){0, 0}; }

#endif
