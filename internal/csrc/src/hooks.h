/* The hooks are a library that is preloaded into every process of a test. It
 * wraps functions of the C library, in order to keep counters that would be
 * lost (endings.c, children.c) and to note what the test reads and writes (accesses.c, plugins.c). */
#pragma once
#include <dlfcn.h>

#include "export.h"

/* HOOK begins the definition of a wrapper, in which NEXT is the function that it wraps.
 * That one is looked up early, since a look-up erases the error that dlerror would report. */
#define HOOK(type, name, parameters)                           \
  static type(*next_##name) parameters;                        \
  __attribute__((constructor)) static void find_##name(void) { \
    next_##name = (type(*) parameters)dlsym(RTLD_NEXT, #name); \
    if (!next_##name) dlerror();                               \
  }                                                            \
  EXPORT type hook_##name parameters __asm__(#name);           \
  type hook_##name parameters
#define NEXT(name) (next_##name ? next_##name : (find_##name(), next_##name))

/* These variables are remembered, because a test may clear its environment. */
enum variable { COUNTERS_FOLDER, PRELOADED, ACCESS_LOG, VARIABLES };
/* remembered returns "NAME=value", or NULL if the process started without that variable. */
const char *remembered(enum variable variable);
const char *remembered_value(enum variable variable);
/* lookup_variable is getenv without our hook. */
char *lookup_variable(char *const *env, const char *name, int length);

/* hooks_are_on is false in a fork server, which is no part of any test. */
int hooks_are_on(void);
/* owns_counters is false there too, and in a child of vfork, whose counters are its parent's. */
int owns_counters(void);

/* The kinds of access are those of internal/run/trace. */
enum access { READ = 'r', PROBED = 'p', MISSED = 'm', WRITTEN = 'w', TEMPORARY = 't', VARIABLE = 'v', STARTED = 's', KILLED = 'k' };
/* note_access keeps errno. A relative path starts at the open folder dir, or at AT_FDCWD. */
void note_access(enum access kind, int dir, const char *path);
/* note_plugins notes, as read, the libraries that the process has loaded since it started. */
void note_plugins(void);

/* dump_counters writes the counters of every instrumented module, for a process that is about to end. */
void dump_counters(void);
/* dump_before_exec does the same, but leaves the process able to go on if the exec fails. */
void dump_before_exec(void);
/* note_dump says that a coverage runtime is opening a counter file, from the code at this address. */
void note_dump(const void *address);
