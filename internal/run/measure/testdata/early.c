/* A library whose constructor does what a fork server cannot repeat. */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

__attribute__((constructor)) static void early(int argc) {
  pthread_t thread;
  if (getenv("EARLY_THREAD")) pthread_create(&thread, NULL, (void *(*)(void *))pause, NULL);
  if (getenv("EARLY_ARGUMENTS")) while (argc > 0) argc--;
}
