/* Acts out its arguments, a verb and a noun at a time. What it reads or is told
 * to count becomes a loop's count, so that tests can tell it from the counters. */
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static volatile long total;

static void count(long n) {
  while (n-- > 0) total++;
}

__attribute__((destructor)) static void farewell(void) { count(2); }

static void consume(FILE *in) {
  for (int c; in && (c = getc(in)) != EOF;) count(c);
}

static void *idle(void *unused) {
  for (;;) pause();
}

static void note_pid(const char *path) {
  FILE *out = fopen(path, "a");
  fprintf(out, "%d\n", (int)getpid());
  fclose(out);
}

/* Returns once the child has noted its id. */
static void leave_child(const char *path, int detach) {
  int ready[2];
  char byte;
  pipe(ready);
  if (fork() == 0) {
    if (detach && (setsid(), fork())) _exit(0);
    signal(SIGTERM, SIG_IGN);
    note_pid(path);
    close(ready[1]);
    idle(NULL);
  }
  close(ready[1]);
  read(ready[0], &byte, 1);
}

static void write_counters(const char *content) {
  char path[4096];
  snprintf(path, sizeof path, "%s%s", getenv("GCOV_PREFIX"), getenv("COUNTERS"));
  setenv("TARGET", path, 1);
  setenv("CONTENT", content, 1);
  syscall(SYS_exit_group, system("mkdir -p \"${TARGET%/*}\" && printf %s \"$CONTENT\" > \"$TARGET\""));
}

static void act(const char *verb, const char *noun) {
  static char block[1 << 20];
  pthread_t thread;
#define ON(name) if (!strcmp(verb, name))
  ON("count") count(atol(noun));
  ON("read") consume(strcmp(noun, "-") ? fopen(noun, "r") : stdin);
  ON("env") count(getenv(noun) ? 1 + strlen(getenv(noun)) : 0);
  ON("list") for (DIR *dir = opendir(noun); readdir(dir);) count(1);
  ON("files") for (int fd = 3; fd < 64; fd++) count(fcntl(fd, F_GETFD) >= 0);
  ON("open") dlopen(noun, RTLD_NOW);
  ON("run") system(noun);
  ON("run-bare") clearenv(), system(noun);
  ON("glob") glob(noun, 0, NULL, &(glob_t){0});
  ON("say") puts(noun);
  ON("note") note_pid(noun);
  ON("claim") if (open(noun, O_CREAT | O_EXCL, 0600) < 0) exit(1);
  ON("release") unlink(noun);
  ON("sleep") usleep(1000 * atoi(noun));
  ON("exit") exit(atoi(noun));
  ON("_exit") _exit(atoi(noun));
  ON("raise") raise(atoi(noun));
  ON("signal-parent") kill(getppid(), atoi(noun));
  ON("signal-group") kill(0, atoi(noun));
  ON("hang") signal(SIGTERM, SIG_IGN), idle(NULL);
  ON("chdir") chdir(noun);
  ON("flood") for (int i = atoi(noun); i != 0; i--) write(1, block, sizeof block), write(2, block, sizeof block);
  ON("grow") memset(malloc((size_t)atoi(noun) << 20), 1, (size_t)atoi(noun) << 20);
  ON("thread") pthread_create(&thread, NULL, idle, NULL);
  ON("child") leave_child(noun, 0);
  ON("daemon") leave_child(noun, 1);
  ON("counters") write_counters(noun);
}

int main(int argc, char **argv) {
  if (argc == 1) consume(stdin);
  for (int i = 1; i + 1 < argc; i += 2) act(argv[i], argv[i + 1]);
  return 0;
}
