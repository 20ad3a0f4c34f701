/* C89 in which a careless switch would not compile, or would change what is printed. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LIMIT 10
#define LOOSE 1 + 2
#define SQUARE(x) x * x
#define TWICE(x) ((x) + (x))
#define SHOW(x) printf("%s=%d\n", #x, (x))
#define NEXT (counter++)
#define DECLARE(name) int name = 4
#define BOTH(a) a++; a++
#define API

enum colour { RED, GREEN = 5 };
typedef int count;
struct flags { unsigned low : 3; int wide : 20; };
struct pair { int a, b; };

int open, close;
static int counter, table[LIMIT + 1];

API int old_style(a, b)
int a;
char *b;
{
  return a > 2 && b != 0 && *b == 'x';
}

static int next(void) { return ++counter % 3; }

static int classify(int n) {
  static int calls = 1 + 1;
  char buffer[LIMIT * 2];
  switch (n % 4) {
  case RED:
    calls += 2;
    break;
  case 1 + 1:
    calls -= GREEN;
  default:
    if (n < 0) goto out;
    calls *= 2;
    break;
  }
  sprintf(buffer, "%d", calls);
out:
  return calls + (int)sizeof buffer;
}

int main(int argc, char **argv) {
  DECLARE(four);
  int n = atoi(argv[argc - 1]), i, *first = table, *last = table + LIMIT;
  struct flags f = {1, 2};
  struct pair p = {1, 2}, q = {0, 0};
  double x = 0.5;
  const char *word = n > 3 ? "x" : NULL;

  assert(argc > 1);
  for (i = 0; i < LIMIT; i++) table[i] = i * n;
  f.low += n & 3;
  q = p;
  if (n >= LIMIT /* a comment
      that goes on */ || /* and another */
      n == -3)
    x = -x * 2.0;
  else if (word && word[0] == 'x')
    q.a = f.low << 1;
  else
    q.b -= 1;
#ifdef NEVER
  n = n + 1;
#else
  close = n-1;
#endif
  BOTH(open);
  SHOW(n + 1);
  if (NEXT > 0 || next() == 1) open = !n;
  do n /= 2; while (n > 4);
  printf("%d %d %d\n", 3 * LOOSE * n, SQUARE(n + 1), TWICE(n - 1));
  printf("%d %d %d\n", (count) - n * 2, (n) - 1 * 3, (int)(last - first));
  printf("%d %d %d %g\n", q.a, q.b, table[3]+-n, x);
  printf("%d %d %d %d\n", old_style(n, (char *)word), classify(n), four, counter);
  printf("%d %d line %d\n", open, close, __LINE__ + n);
  return 0;
}
