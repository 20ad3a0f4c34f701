#include <stdio.h>
#include "limit.h"
int main(void) {
  int a, b, sum = 0;
  if (scanf("%d %d", &a, &b) != 2) return 1;
  for (int i = 0; i < a; i++) sum += i;
  switch (b) {
  case 0: sum++; break;
  case 1: sum--; break;
  default: break;
  }
  if (a > LIMIT) sum = 0;
  printf("%d\n", sum);
  return 0;
}
