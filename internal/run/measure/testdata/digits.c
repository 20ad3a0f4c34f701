/* A library for target.c and counted.c. */
#include <stddef.h>
#include <stdint.h>

void (*on_unload)(void);
static int base;

__attribute__((constructor)) static void load(void) { base = base == 0 ? 10 : 0; }

/* What this calls in the program comes too late for the program's .gcda files. */
__attribute__((destructor)) static void unload(void) {
  if (on_unload) on_unload();
}

int count_digits(const uint8_t *data, size_t size) {
  int digits = 0;
  for (size_t i = 0; i < size; i++) {
    if (data[i] >= '0' && data[i] < '0' + base) digits++;
  }
  return digits;
}
