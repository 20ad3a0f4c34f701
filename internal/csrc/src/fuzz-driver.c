/* A main for a libFuzzer target: it passes the target each file that the
 * arguments name, or else standard input. It is compiled without counters. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A target may define this one itself. */
__attribute__((weak)) int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc, (void)argv;
  return 0;
}

/* Custom mutators call this, so it must link. It never runs. */
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most) {
  (void)data, (void)most;
  return size;
}

/* Ending without counters leaves the test unmeasured instead of covering little. */
static void fail(const char *name) {
  perror(name);
  _Exit(1);
}

static void run(FILE *in, const char *name) {
  size_t size = 0, room = 0;
  uint8_t *buffer = NULL, *data;
  while (size == room) {
    room = 2 * room + 4096;
    buffer = realloc(buffer, room);
    if (!buffer) fail(name);
    size += fread(buffer + size, 1, room - size, in);
  }
  if (ferror(in)) fail(name);

  /* A block of the exact size lets a sanitizer see a read past the end. */
  data = malloc(size);
  if (!data && size) fail(name);
  memcpy(data, buffer, size);
  free(buffer);
  LLVMFuzzerTestOneInput(data, size);
  free(data);
}

int main(int argc, char **argv) {
  int i, files = 0;
  LLVMFuzzerInitialize(&argc, &argv);
  for (i = 1; i < argc; i++) {
    FILE *in = fopen(argv[i], "rb");
    if (!in && argv[i][0] == '-') continue; /* an option, such as -runs=1 */
    if (!in) fail(argv[i]);
    run(in, argv[i]);
    fclose(in);
    files++;
  }
  if (!files) run(stdin, "standard input");
  return 0;
}
