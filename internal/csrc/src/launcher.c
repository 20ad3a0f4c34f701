/* The server as a program of its own: every request names a program to exec. */
#include <unistd.h>

#include "server.h"

int main(void) {
  struct request request;
  serve(&request, (struct server_kind){.fork_child = fork});
  return 127;
}
