/* Computed gotos, clean-ups, fork, exit from a call, and an expression in another file. */
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static jmp_buf landing;

static int interpret(int n) {
  static void *steps[] = {&&one, &&two, &&three};
  int total = 0;
  goto *steps[n % 3];
one:
  total++;
  if (n-- > 0) goto *steps[n % 3];
  return total;
two:
  total += 2;
  if (n-- > 0) goto *steps[n % 3];
three:
  if (n > 1000000) __builtin_unreachable();
  if (n-- > 0) goto *steps[n % 3];
  return total;
}

static void tidy(int *n) {
  if (*n) puts("tidy");
}

static void leave(int n) {
  if (n == 13) exit(1);
  if (n == 7) longjmp(landing, 1);
}

static void spin(int n) {
  for (;;) { if (n-- < 0) exit(0); }
}

int main(void) {
  int n = 0, total = 0;
  scanf("%d", &n);
  int held __attribute__((cleanup(tidy))) = n;
  if (!setjmp(landing)) leave(n); else total++;
  if (n > 100) {
    if (fork() == 0) exit(n > 150 ? 4 : 5);
    wait(0);
  }
  if (n == 4) spin(n);
  total +=
#include "choice.inc"
      ;
  return interpret(n) % (n + 1) + total > 3;
}
