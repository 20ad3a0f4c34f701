/* Counts the digits of its argument, whose first letter says where and how. */
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

extern void (*on_unload)(void);
int count_digits(const uint8_t *data, size_t size);

static int total;

static void late(void) { total = total > 2 ? 0 : 1; }

__attribute__((destructor)) static void finish(void) {
  if (total > 1 && total < 4) total = 0;
}

int main(int argc, char **argv) {
  char how = argv[1][0];
  on_unload = late;
  if (how == 'i') signal(SIGCHLD, SIG_IGN);
  /* The child is waited for, left behind, or ignored. */
  if ((how == 'w' || how == 'b' || how == 'i') && fork() != 0) {
    if (how != 'b') wait(NULL);
    return 0;
  }
  if (how == 'n') setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0}); /* No .gcda file can be opened now. */
  total = count_digits((const uint8_t *)argv[1], strlen(argv[1]));
  if (how == 'u') _exit(0);
  return 0;
}
