/* The server as a program of its own: every request names a program to exec. */
#include <unistd.h>

#include "server.h"

int main(void) {
  struct request request;
  serve(&request, fork);
  return 127;
}
