/* A fuzz target that does what the first byte of its input says, and then counts the others. */
#include <pthread.h>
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
static int *on_heap;

/* Each kind of state takes a branch once an earlier input has left it behind. */
static void use_state(char kind) {
  static int global;
  static __thread int local;
  static char *table;
  static FILE *file;
  static pthread_t thread;
  if (kind == 'g' && global++) puts("global");
  if (kind == 't' && local++) puts("thread-local");
  if (kind == 'h' && ++*on_heap > 1) puts("heap");
  if (kind == 'r' && rand() % 2) puts("the C library's");
  if (kind == 'l' && !table) table = calloc(1, 40 << 20);
  if (kind == 'f' && !file && fileno(file = fopen("/dev/null", "r")) > 3) puts("open file");
  if (kind == 'p' && !thread) pthread_create(&thread, NULL, (void *(*)(void *))pause, NULL);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  initialized++;
  on_heap = calloc(1, sizeof *on_heap);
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
  case 'k':
    use_state(data[1]);
    break;
  case 'f':
    fclose(fopen("dictionary", "r"));
    break;
  }
  count_digits(data, size);
  return 0;
}
