/* A fuzz target that does what the first byte of its input says, and then counts the others. */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int count_digits(const uint8_t *data, size_t size);

static int initialized;
static void *volatile block;

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  initialized++;
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (initialized != 1) abort();
  switch (size ? data[0] : 0) {
  case 's':
    raise(SIGSEGV);
    break;
  case 'h':
    for (;;) pause();
  case 'e':
    exit(0);
  case 'r':
    return -1;
  case 'c':
    if (fork() == 0) exit(count_digits(data, size));
    wait(NULL);
    break;
  case 'l':
    block = malloc(size);
    block = NULL;
    break;
  case 'o':
    return data[size];
  case 'm':
    block = memset(malloc(300 << 20), 1, 300 << 20);
    free(block);
    break;
  case 'f':
    fclose(fopen("dictionary", "r"));
    break;
  }
  count_digits(data, size);
  return 0;
}
