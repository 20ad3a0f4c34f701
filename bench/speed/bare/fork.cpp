// Forks, runs p.cpp on a line of standard input and waits, recording nothing.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sys/wait.h>
#include <unistd.h>

#define main program
#include "p.cpp"
#undef main

int main() {
    FILE *tests = fdopen(dup(STDIN_FILENO), "r");
    for (char line[256]; std::fgets(line, sizeof line, tests);) {
        if (fork() == 0) {
            stdin = fmemopen(line, std::strlen(line), "r");
            int status = program();
            std::fflush(stdout);
            _exit(status);
        }
        int status;
        if (wait(&status) < 0 || status != 0)
            return 1;
    }
}
