/* pick [-c] [-i] [-v] PATTERN prints the lines of its input that fit PATTERN. */
#include <stdio.h>
#include <string.h>

#include "match.h"

static int usage(void) {
  fputs("usage: pick [-c] [-i] [-v] PATTERN\n", stderr);
  return 2;
}

int main(int argc, char **argv) {
  bool count = false, ignore_case = false, invert = false;
  int arg = 1;
  for (; arg < argc && argv[arg][0] == '-'; arg++) {
    switch (argv[arg][1]) {
      case 'c': count = true; break;
      case 'i': ignore_case = true; break;
      case 'v': invert = true; break;
      default: return usage();
    }
  }
  if (arg != argc - 1) return usage();

  int found = 0;
  char line[256];
  while (fgets(line, sizeof line, stdin)) {
    line[strcspn(line, "\n")] = '\0';
    if (match(argv[arg], line, ignore_case) == invert) continue;
    found++;
    if (!count) puts(line);
  }
  if (count) printf("%d\n", found);
  return found == 0;
}
