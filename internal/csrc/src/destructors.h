/* A shorter way out for a forked test.
 *
 * At exit the loader visits the destructors of every library, and in a fresh
 * fork each visit costs page faults: for a small C++ program, a sixth of them
 * all. The toolchain's own libraries have nothing to do there that exit does
 * not do anyway. So while no other is loaded, only the program's are run. */
#pragma once

typedef void routine(void);

/* choose_destructors returns what to run at exit in place of the loader's routine. */
routine *choose_destructors(routine *loaders);
