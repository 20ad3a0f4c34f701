/* The server runs requests one at a time, each in a child process, and leaves
 * none of them running when it ends. It ends when covpipe closes the requests
 * pipe, which a killed covpipe does too. */
#include "wire.h"

#include "family.h"

enum {
  MILLISECOND = 1000000,
  TICK = 25 * MILLISECOND, /* between looks at a slow test's memory */
  /* A test's children get this long to end by themselves, so that whether a
   * brief one finishes does not depend on the scheduler. */
  GRACE = 250 * MILLISECOND,
};

struct request {
  uint64_t timeout, memory, capture, linger, input_size;
  char *input, *path, *dir, *stdin_path, **argv, **env;
};

struct outcome {
  enum ending ending;
  int code;
};

static char *input_path, **default_env, **harvest;
static sigset_t inherited_mask, waiting_mask;
static struct sigaction inherited_action;
static struct outcome *start_failure; /* shared with the child */
static pid_t (*fork_child)(void) = fork;
static pid_t child;
static int output = -1;

static uint64_t now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return (uint64_t)t.tv_sec * 1000 * MILLISECOND + t.tv_nsec;
}

/* reap buries the children that have ended, and tells whether any is left. */
static int reap(void) {
  pid_t pid;
  while ((pid = waitpid(-1, NULL, WNOHANG)) > 0) {}
  return pid == 0;
}

static void kill_descendants(void) {
  struct timespec pause = {0, MILLISECOND};
  if (child > 0) kill(-child, SIGKILL);
  while (reap() && signal_descendants(SIGKILL).signalled) nanosleep(&pause, NULL);
  child = 0;
}

static void quit(void) {
  kill_descendants();
  _exit(0);
}

static int forward_output(void) {
  ssize_t n = read(output, begin_frame(), PART_SIZE);
  if (n > 0) end_frame(OUTPUT, 0, n);
  if (n == 0) close(output), output = -1;
  return n > 0;
}

/* doze waits until a child ends or writes, or for one tick. */
static void doze(void) {
  struct timespec tick = {0, TICK};
  fd_set ready;
  FD_ZERO(&ready);
  FD_SET(REQUESTS, &ready);
  if (output >= 0) FD_SET(output, &ready);
  int n = pselect((output > REQUESTS ? output : REQUESTS) + 1, &ready, NULL, NULL, &tick, &waiting_mask);
  if (n == 0) flush(); /* finished tests need not wait for a slow one */
  if (n <= 0) return;
  if (FD_ISSET(REQUESTS, &ready)) quit(); /* in mid-batch this can only be the pipe's end */
  forward_output();
}

static struct outcome await_child(const struct request *r, uint64_t start) {
  for (uint64_t looked = start;;) {
    doze();
    int status;
    struct rusage usage;
    if (wait4(child, &status, WNOHANG, &usage) == child) {
      if (start_failure->ending != EXITED) return *start_failure;
      if (r->memory && (uint64_t)usage.ru_maxrss * MAXRSS_UNIT > r->memory) return (struct outcome){OUT_OF_MEMORY, 0};
      if (WIFSIGNALED(status)) return (struct outcome){SIGNALLED, WTERMSIG(status)};
      return (struct outcome){EXITED, WEXITSTATUS(status)};
    }
    if (r->timeout && now() - start > r->timeout) return (struct outcome){TIMED_OUT, 0};
    if (r->memory && now() - looked >= TICK) {
      if (signal_descendants(0).most_resident > r->memory) return (struct outcome){OUT_OF_MEMORY, 0};
      looked = now();
    }
  }
}

static void clean_up(const struct request *r, enum ending ending) {
  if (ending == TIMED_OUT || ending == OUT_OF_MEMORY) {
    kill_descendants();
  } else if (!r->linger) {
    for (uint64_t start = now(); reap() && now() - start < GRACE;) doze();
    kill_descendants();
  }
  while (output >= 0 && !r->linger && forward_output()) {}
  if (output >= 0) close(output), output = -1;
}

static int write_input(const struct request *r) {
  unlink(input_path); /* the last test may have done anything to it */
  int fd = open(input_path, O_WRONLY | O_CREAT | O_EXCL, 0600);
  if (fd < 0) return -1;
  int written = write_all(fd, r->input, r->input_size);
  return close(fd) | written;
}

/* send_files hands over and removes the files that the test wrote. Each gets
 * one frame at least, since an empty file is not a missing one. */
static int send_files(void) {
  for (uint32_t i = 0; harvest[i]; i++) {
    int fd = open(harvest[i], O_RDONLY | O_NONBLOCK);
    if (fd < 0 && errno == ENOENT) continue;
    if (fd < 0) return -1;
    ssize_t n;
    do {
      n = read(fd, begin_frame(), PART_SIZE);
      if (n >= 0) end_frame(FILE_PART, i, n);
    } while (n == PART_SIZE);
    close(fd);
    if (n < 0 || unlink(harvest[i]) < 0) return -1;
  }
  return 0;
}

static void fail_to_start(enum ending ending) {
  *start_failure = (struct outcome){ending, errno};
  _exit(127);
}

/* become_test runs in the child, and returns only if there is nothing to exec. */
static void become_test(const struct request *r, int output_end) {
  setpgid(0, 0);
  die_with_parent();
  close(REQUESTS);
  close(REPLIES);
  if (r->capture) {
    dup2(output_end, r->capture);
    close(output_end);
    close(output);
  }
  if (chdir(r->dir) < 0) fail_to_start(NO_DIR);
  if (*r->stdin_path) {
    close(STDIN_FILENO);
    if (open(r->stdin_path, O_RDONLY) < 0) fail_to_start(NO_STDIN);
  }
  sigaction(SIGCHLD, &inherited_action, NULL);
  sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
  if (*r->path) {
    execve(r->path, r->argv, r->env);
    fail_to_start(NO_PROGRAM);
  }
}

/* start_child leaves child at 0 in the child itself, and at -1 if there is none. */
static struct outcome start_child(const struct request *r) {
  int ends[2] = {-1, -1};
  child = -1;
  if (r->input_size && write_input(r) < 0) return (struct outcome){NO_SCRATCH, errno};
  if (r->capture) {
    if (pipe(ends) < 0) return (struct outcome){NO_RESOURCES, errno};
    fcntl(output = ends[0], F_SETFL, O_NONBLOCK);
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
  r->memory = take_number(m);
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

static void wake(int signal) {}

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

/* serve returns only in a child, whose request names no program to exec. */
static void serve(struct request *r) {
  struct message setup = {0}, batch = {0};
  shield_from_signals();
  forbid_core_dumps();
  adopt_orphans();
  open_outbox();
  start_failure = map(sizeof *start_failure, MAP_SHARED);
  send_numbers(HELLO, 0, VERSION, count_threads());
  flush();

  receive(&setup);
  input_path = take_string(&setup);
  default_env = take_list(&setup);
  harvest = take_list(&setup);
  for (;;) {
    for (receive(&batch); batch.at < batch.end;) {
      take_request(&batch, r);
      uint64_t start = now();
      struct outcome outcome = start_child(r);
      if (child == 0) return;
      if (child > 0) outcome = await_child(r, start);
      uint64_t elapsed = now() - start;
      clean_up(r, outcome.ending);
      if (!r->linger && send_files() < 0) outcome = (struct outcome){NO_SCRATCH, errno};
      send_numbers(END, outcome.ending, outcome.code, elapsed);
    }
    flush();
  }
}
