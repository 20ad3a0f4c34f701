// Ends as its argument says, partly from within a shared library.
#include <cassert>
#include <csignal>
#include <cstdlib>
#include <stdexcept>

void give_up(char how);

#ifdef LIBRARY
void give_up(char how) {
  if (how == 'a') std::abort();
  assert(how != 'f');
  if (how == 't') throw std::runtime_error("uncaught");
  if (how == 's') std::raise(SIGSEGV);
  if (how == 'k') std::raise(SIGABRT);
}
#else
static struct Farewell {
  ~Farewell() { give_up('-'); }
} farewell;

int main(int, char **argv) {
  for (int i = 0; i < 3; i++) give_up(i < 2 ? '-' : argv[1][0]);
}
#endif
