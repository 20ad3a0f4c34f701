/* A main for a libFuzzer target: it passes the target each file that the
 * arguments name, or else standard input. It is compiled without counters,
 * and as one file, so that a link needs only one more object. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __linux__
#include "counters.c"
#include "persistent.c"
#include "snapshot.c"
#else
#define covpipe_run_batch(path, target) _exit(1)
#define covpipe_end _exit
#endif

extern char **environ;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A target may define this one itself. A weak definition here would hide one in a shared library. */
#ifdef __linux__
int LLVMFuzzerInitialize(int *argc, char ***argv) __attribute__((weak));
#else
__attribute__((weak)) int LLVMFuzzerInitialize(int *argc, char ***argv) { return 0; }
#endif

/* Custom mutators call this, so it must link. It never runs. */
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most) {
  (void)data;
  (void)most;
  return size;
}

/* Ending without counters leaves the test unmeasured instead of covering little. */
static void fail(const char *name) {
  perror(name);
  covpipe_end(1);
}

/* take_setting reads one of covpipe's variables, given as "NAME=", and hides it from the target's children.
 * It does without getenv, which would get the variable back from the sandbox. */
static const char *take_setting(const char *name) {
  for (char **pair = environ; *pair; pair++) {
    if (strncmp(*pair, name, strlen(name)) != 0) continue;
    const char *value = *pair + strlen(name);
    for (; *pair; pair++) pair[0] = pair[1];
    return value;
  }
  return NULL;
}

/* A block of the exact size lets a sanitizer see a read past the end. */
static int run_copy(const uint8_t *input, size_t size) {
  uint8_t *data = malloc(size);
  if (!data && size) fail("the input");
  memcpy(data, input, size);
  int result = LLVMFuzzerTestOneInput(data, size);
  free(data);
  return result;
}

static int run_file(FILE *in, const char *name) {
  size_t size = 0, room = 0;
  uint8_t *buffer = NULL;
  while (size == room) {
    room = 2 * room + 4096;
    buffer = realloc(buffer, room);
    if (!buffer) fail(name);
    size += fread(buffer + size, 1, room - size, in);
  }
  if (ferror(in)) fail(name);
  int result = run_copy(buffer, size);
  free(buffer);
  return result;
}

int main(int argc, char **argv) {
  const char *batch = take_setting("COVPIPE_BATCH="), *rejected_status = take_setting("COVPIPE_REJECTED_STATUS=");
  int files = 0, result = 0;
  if (LLVMFuzzerInitialize) LLVMFuzzerInitialize(&argc, &argv);
  if (batch) covpipe_run_batch(batch, run_copy);
  for (int i = 1; i < argc; i++) {
    FILE *in = fopen(argv[i], "rb");
    if (!in && argv[i][0] == '-') continue; /* an option, such as -runs=1 */
    if (!in) fail(argv[i]);
    result = run_file(in, argv[i]);
    fclose(in);
    files++;
  }
  if (!files) result = run_file(stdin, "standard input");
  if (result == -1 && rejected_status) covpipe_end(atoi(rejected_status));
  return 0;
}
