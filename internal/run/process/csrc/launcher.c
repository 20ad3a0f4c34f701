/* The server as a program of its own: every request names a program to exec. */
#include "server.h"

int main(void) {
  struct request request;
  serve(&request);
  return 127;
}
