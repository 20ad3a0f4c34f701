#include <csetjmp>

#include "shapes.h"

static std::jmp_buf landing;

static void dive(int n) {
  if (n % 4 == 1) std::longjmp(landing, 1);
  if (n > 0) dive(n / 3);
}

int leap(int n) {
  volatile int tries = 0;
  if (setjmp(landing)) {
    if (tries > 1) return -1;
  }
  tries = tries + 1;
  dive(n + tries);
  return half(n) + sign(n - 3) + clip<int>(n, 4);
}

int risky(int n) {
  int depth = 0;
  Guard guard(&depth);
  if (n % 3 == 0) throw Fault{n};
  if (n == 4) throw n;
  return clip<long>(n, 50);
}
