#include "server.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "descendants.h"
#include "wire.h"

#ifdef __linux__
enum { MAXRSS_UNIT = 1024, FOLDER_HANDLE = O_PATH };
#else
enum { MAXRSS_UNIT = 1, FOLDER_HANDLE = O_RDONLY };
#endif

enum {
  MICROSECOND = 1000,
  MILLISECOND = 1000 * MICROSECOND,
  SECOND = 1000 * MILLISECOND,
  TICK = 25 * MILLISECOND, /* between looks at a slow test's memory */
  /* A test's children get this long to end by themselves, so that whether a
   * brief one finishes does not depend on the scheduler. */
  GRACE = 250 * MILLISECOND,
};

struct outcome {
  enum ending ending;
  int code;
};

struct page *page;
static char *input_path, **default_env, **harvest;
static sigset_t inherited_mask, waiting_mask;
static struct sigaction inherited_action;
static struct outcome *start_failure; /* shared with the child */
static int input = -1, output = -1;
static uint64_t output_size;

static uint64_t now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return (uint64_t)t.tv_sec * SECOND + t.tv_nsec;
}

static uint64_t nanoseconds(struct timeval t) { return (uint64_t)t.tv_sec * SECOND + (uint64_t)t.tv_usec * MICROSECOND; }

static void close_output(void) {
  if (output >= 0) close(output);
  output = -1;
}

static int forward_output(void) {
  ssize_t n = read(output, begin_frame(), PART_SIZE);
  if (n == 0) close_output();
  if (n <= 0) return 0;
  end_frame(OUTPUT, 0, n);
  output_size += n;
  return 1;
}

/* wait_for_event returns when a child ends or writes, and after one tick at the latest. */
static void wait_for_event(uint64_t longest) {
  struct timespec tick = {0, longest < TICK ? longest : TICK};
  fd_set ready;
  FD_ZERO(&ready);
  FD_SET(REQUESTS, &ready);
  if (output >= 0) FD_SET(output, &ready);
  int n = pselect((output > REQUESTS ? output : REQUESTS) + 1, &ready, NULL, NULL, &tick, &waiting_mask);
  if (n == 0) flush_outbox(); /* finished tests need not wait for a slow one */
  if (n <= 0) return;
  if (FD_ISSET(REQUESTS, &ready)) quit(); /* in mid-batch this can only be the pipe's end */
  forward_output();
}

static struct outcome await_child(const struct request *r, uint64_t start, struct rusage *usage) {
  for (uint64_t looked = start, elapsed = 0;;) {
    wait_for_event(r->timeout ? r->timeout - elapsed : TICK);
    int status;
    if (wait4(child, &status, WNOHANG, usage) == child) {
      if (start_failure->ending != EXITED) return *start_failure;
      if (r->memory && (uint64_t)usage->ru_maxrss * MAXRSS_UNIT > r->memory) return (struct outcome){OUT_OF_MEMORY, 0};
      if (r->cpu && WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF) return (struct outcome){TIMED_OUT, 0};
      if (WIFSIGNALED(status)) return (struct outcome){SIGNALLED, WTERMSIG(status)};
      return (struct outcome){EXITED, WEXITSTATUS(status)};
    }
    elapsed = now() - start;
    if (r->timeout && elapsed >= r->timeout) return (struct outcome){TIMED_OUT, 0};
    if (r->output_size && output_size > r->output_size) return (struct outcome){TOO_MUCH_OUTPUT, 0};
    if (r->memory && now() - looked >= TICK) {
      if (signal_descendants(0).most_resident > r->memory) return (struct outcome){OUT_OF_MEMORY, 0};
      looked = now();
    }
  }
}

/* clean_up tells whether it had to kill a process that outlived the test. */
static int clean_up(const struct request *r, enum ending ending) {
  int outlived = 0;
  if (ending == TIMED_OUT || ending == OUT_OF_MEMORY || ending == TOO_MUCH_OUTPUT) {
    kill_descendants();
  } else if (!r->linger) {
    for (uint64_t start = now(); children_remain() && now() - start < GRACE;) wait_for_event(TICK);
    outlived = children_remain();
    kill_descendants();
  }
  /* A child that lingers may write for ever, so no more is read than a pipe can hold. */
  for (int parts = 0; output >= 0 && parts < 16 && forward_output(); parts++) {}
  close_output();
  return outlived;
}

/* Making the input's file anew would take a tenth of a quick test's time. So that is done
 * only if the last test has removed or replaced it, or changed its permissions or links. */
static int write_input(const struct request *r) {
  static struct stat made;
  struct stat found;
  if (input < 0 || fstatat(UNSEEN, input_path, &found, AT_SYMLINK_NOFOLLOW) < 0 || found.st_ino != made.st_ino ||
      found.st_mode != made.st_mode || found.st_nlink != 1) {
    if (input >= 0) close(input);
    unlinkat(UNSEEN, input_path, 0);
    input = openat(UNSEEN, input_path, O_WRONLY | O_CREAT | O_EXCL, 0600);
    if (input < 0 || fstat(input, &made) < 0) return -1;
    found = made;
  }
  if (lseek(input, 0, SEEK_SET) < 0 || write_all(input, r->input, r->input_size) < 0) return -1;
  return (uint64_t)found.st_size > r->input_size ? ftruncate(input, r->input_size) : 0;
}

/* send_profile tells whether the test left its counters in memory. Even an empty profile gets one frame. */
static int send_profile(struct server_kind kind) {
  size_t size, sent = 0;
  const char *profile = kind.take_profile(&size);
  if (!profile) return 0;
  do {
    size_t part = size - sent < PART_SIZE ? size - sent : PART_SIZE;
    memcpy(begin_frame(), profile + sent, part);
    end_frame(PROFILE_PART, 0, part);
    sent += part;
  } while (sent < size);
  return 1;
}

/* send_files hands over and removes the files that the test wrote.
 * Each gets one frame at least, since an empty file is not a missing one. */
static int send_files(void) {
  for (uint32_t i = 0; harvest[i]; i++) {
    int fd = openat(UNSEEN, harvest[i], O_RDONLY | O_NONBLOCK);
    if (fd < 0 && errno == ENOENT) continue;
    if (fd < 0) return -1;
    ssize_t n;
    do {
      n = read(fd, begin_frame(), PART_SIZE);
      if (n >= 0) end_frame(FILE_PART, i, n);
    } while (n == PART_SIZE);
    close(fd);
    if (n < 0 || unlinkat(UNSEEN, harvest[i], 0) < 0) return -1;
  }
  return 0;
}

/* Linux would start each child on another core, and waking that core can take longer than a quick test.
 * So the server stays on one core for a batch. Its children start there, and are free to leave it. */
#ifdef __linux__
static cpu_set_t allowed_cores;
static int is_pinned;

static void pin_to_core(void) {
  cpu_set_t one;
  int core = sched_getcpu();
  if (core < 0 || sched_getaffinity(0, sizeof allowed_cores, &allowed_cores) < 0) return;
  CPU_ZERO(&one);
  CPU_SET(core, &one);
  is_pinned = sched_setaffinity(0, sizeof one, &one) == 0;
}

static void unpin(void) {
  if (is_pinned) sched_setaffinity(0, sizeof allowed_cores, &allowed_cores);
}
#else
static void pin_to_core(void) {}
static void unpin(void) {}
#endif

static void fail_to_start(enum ending ending) {
  *start_failure = (struct outcome){ending, errno};
  _exit(127);
}

/* become_test runs in the child, and returns only if there is nothing to exec. */
static void become_test(const struct request *r, int output_end) {
  unpin();
  setpgid(0, 0);
  die_with_parent();
  close(REQUESTS);
  close(REPLIES);
  if (input >= 0) close(input);
  if (r->capture) {
    if (r->capture & 1) dup2(output_end, STDOUT_FILENO);
    if (r->capture & 2) dup2(output_end, STDERR_FILENO);
    close(output_end);
    close(output);
  }
  if (r->cpu) setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {r->cpu / SECOND, r->cpu % SECOND / MICROSECOND}}, NULL);
  if (r->file_size) setrlimit(RLIMIT_FSIZE, &(struct rlimit){r->file_size, r->file_size});
  int dir = openat(UNSEEN, r->dir, FOLDER_HANDLE);
  if (dir < 0 || fchdir(dir) < 0) fail_to_start(NO_DIR);
  close(dir);
  if (*r->stdin_path) {
    close(STDIN_FILENO);
    if (openat(UNSEEN, r->stdin_path, O_RDONLY) < 0) fail_to_start(NO_STDIN);
  }
  sigaction(SIGCHLD, &inherited_action, NULL);
  sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
  if (*r->path) {
    execve(r->path, r->argv, r->env);
    fail_to_start(NO_PROGRAM);
  }
}

/* start_child leaves child at 0 in the child itself, and at -1 if there is none. */
static struct outcome start_child(const struct request *r, pid_t (*fork_child)(void)) {
  int ends[2] = {-1, -1};
  child = -1;
  output_size = 0;
  if (r->input_size && write_input(r) < 0) return (struct outcome){NO_SCRATCH, errno};
  if (r->capture) {
    if (pipe(ends) < 0) return (struct outcome){NO_RESOURCES, errno};
    output = ends[0];
    fcntl(output, F_SETFL, O_NONBLOCK);
  }
  start_failure->ending = EXITED;
  child = fork_child();
  struct outcome failure = {NO_RESOURCES, errno};
  if (child == 0) become_test(r, ends[1]);
  else if (r->capture) close(ends[1]);
  return failure;
}

static void take_request(struct message *m, struct request *r) {
  r->timeout = take_number(m);
  r->cpu = take_number(m);
  r->memory = take_number(m);
  r->file_size = take_number(m);
  r->output_size = take_number(m);
  r->capture = take_number(m);
  r->linger = take_number(m);
  r->input_size = take_number(m);
  r->input = take_bytes(m, r->input_size);
  r->path = take_string(m);
  r->dir = take_string(m);
  r->stdin_path = take_string(m);
  r->argv = take_list(m);
  r->env = take_list(m);
  if (!r->env[0]) r->env = default_env;
}

static void wake(int signal) { (void)signal; }

/* A test that signals its parent must not end the server. */
static void shield_from_signals(void) {
  struct sigaction action = {.sa_handler = wake};
  sigfillset(&waiting_mask);
  sigprocmask(SIG_SETMASK, &waiting_mask, &inherited_mask);
  sigdelset(&waiting_mask, SIGCHLD);
  sigaction(SIGCHLD, &action, &inherited_action);
}

/* Linux ignores a limit of 0 where cores are piped to a program, but heeds 1. */
static void forbid_core_dumps(void) {
  struct rlimit one = {1, 1}, none = {0, 0};
  if (setrlimit(RLIMIT_CORE, &one) < 0) setrlimit(RLIMIT_CORE, &none);
}

void serve(struct request *r, struct server_kind kind) {
  struct message setup = {0}, batch = {0}, reset = {0};
  shield_from_signals();
  forbid_core_dumps();
  adopt_orphans();
  open_outbox();
  start_failure = map_memory(sizeof *start_failure, MAP_SHARED);
  page = mmap(NULL, sizeof *page, PROT_READ | PROT_WRITE, MAP_SHARED, PAGE, 0);
  if (page == MAP_FAILED || close(PAGE) < 0) quit();
  send_numbers(HELLO, 0, (uint64_t[NUMBERS]){VERSION, count_threads()});
  flush_outbox();

  receive(&setup);
  input_path = take_string(&setup);
  default_env = take_list(&setup);
  harvest = take_list(&setup);
  char *map_path = take_string(&setup);
  if (*map_path) kind.open_collector(map_path);
  for (int lingered = 0;;) {
    receive(&batch);
    pin_to_core();
    while (batch.at < batch.end) {
      take_request(&batch, r);
      r->shares_counters = lingered || r->linger;
      lingered = r->linger;
      page->serial++;
      page->dumped = page->dirty;
      uint64_t start = now();
      struct outcome outcome = start_child(r, kind.fork_child);
      if (child == 0) return;
      struct rusage usage = {0};
      if (child > 0) outcome = await_child(r, start, &usage);
      uint64_t elapsed = now() - start;
      int outlived = clean_up(r, outcome.ending);
      if (r->output_size && output_size > r->output_size) outcome = (struct outcome){TOO_MUCH_OUTPUT, 0};
      int in_memory = *map_path && send_profile(kind);
      if (!r->linger && !in_memory && send_files() < 0) outcome = (struct outcome){NO_SCRATCH, errno};
      uint64_t cpu = nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime), peak = (uint64_t)usage.ru_maxrss * MAXRSS_UNIT;
      int needs_reset = page->dirty && !r->linger;
      send_numbers(END, outcome.ending, (uint64_t[NUMBERS]){outcome.code, elapsed, cpu, peak, outlived, needs_reset});
      if (needs_reset) {
        flush_outbox();
        receive(&reset);
      }
    }
    unpin();
    flush_outbox();
  }
}
