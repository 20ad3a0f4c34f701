/* This is linked into every program and shared library of a build. It keeps the counters of a process that ends
 * without its destructors, and tells the sandbox which processes count and which variables they ask for.
 * Outside the sandbox those messages are calls that fail, and do nothing.
 *
 * A program may define functions such as strlen itself, with counters. So as little of the C library is used as can be. */
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "page.h"

/* HOOK begins a function that stands in for the C library's, which is then NEXT. One of the user's wins over it.
 * A dynamic program defines the name itself, and so hears from its libraries too. Elsewhere the linker's --wrap leads here. */
#ifdef COVPIPE_LIBRARY
#define VISIBILITY "hidden"
#else
#define VISIBILITY "default"
#endif
#ifdef COVPIPE_WRAP
#define HOOK(type, name, parameters) \
  type __real_##name parameters;     \
  __attribute__((weak, visibility(VISIBILITY))) type __wrap_##name parameters
#define NEXT(name) __real_##name
#else
#include <dlfcn.h>
#define HOOK(type, name, parameters)                                   \
  __attribute__((weak)) type hook_##name parameters __asm__(#name); \
  type hook_##name parameters
#define NEXT(name) ((__typeof__(&hook_##name))dlsym(RTLD_NEXT, #name))
#endif

static long tell(enum message_kind kind, const char *name, void *address, long number) {
  int error = errno;
  long answer = syscall(SYS_readlinkat, MESSAGE, name, address, number, kind);
  errno = error;
  return answer;
}

/* Variables */

/* after returns what follows the prefix in a text, or NULL if the text starts otherwise. */
static const char *after(const char *prefix, const char *text) {
  for (; *prefix; prefix++, text++) {
    if (*prefix != *text) return NULL;
  }
  return text;
}

static char *look_up(const char *name) {
  for (char **pair = environ; pair && *pair; pair++) {
    const char *rest = after(name, *pair);
    if (rest && *rest == '=') return (char *)rest + 1;
  }
  return NULL;
}

static uint64_t hash_of(const char *text) {
  uint64_t hash = 14695981039346656037u; /* FNV-1a */
  for (; *text; text++) hash = (hash ^ (unsigned char)*text) * 1099511628211u;
  return hash;
}

/* variable passes on the value that was found. If one of covpipe's own is missing, as after `env -i`, the sandbox supplies it. */
static char *variable(const char *name, char *value) {
  static char supplied[4][1024];
  static unsigned supplies;
  static uint64_t told[64];
  const char *rest = after("GCOV_PREFIX", name);
  if (after("COVPIPE_", name) || (rest && !*rest)) {
    if (value) return value;
    char *room = supplied[supplies % 4];
    return tell(LOST_VARIABLE, name, room, sizeof *supplied) > 0 ? supplies++, room : NULL;
  }
  uint64_t hash = hash_of(name), *slot = &told[(hash >> 32) % 64];
  if (after("GCOV_", name) || *slot == hash) return value;
  *slot = hash;
  tell(ASKS_FOR_VARIABLE, name, NULL, 1);
  return value;
}

/* dlsym may allocate, and an allocator may ask for a variable. So a program does without the C library's getenv. */
#ifdef COVPIPE_WRAP
#define VALUE(function) NEXT(function)(name)
#else
#define VALUE(function) look_up(name)
#endif
HOOK(char *, getenv, (const char *name)) { return variable(name, VALUE(getenv)); }
HOOK(char *, secure_getenv, (const char *name)) { return variable(name, VALUE(secure_getenv)); }

/* Counters */

/* Each module has a coverage runtime of its own. Clang's functions of the usual names would act on all modules. */
#ifdef __clang__
#define __gcov_dump llvm_writeout_files
#define __gcov_reset llvm_reset_counters
#endif
__attribute__((visibility("hidden"))) void __gcov_dump(void), __gcov_reset(void);
/* The fork server defines this. It knows how its own child ends, and two messages would slow a quick test. */
extern const char covpipe_fork_server __attribute__((weak));

/* owner is not the process's own id in a child of vfork, whose counters are its parent's. */
static long owner;
static int is_announced;

static void announce(enum message_kind kind) {
  if (is_announced) tell(kind, "counters", &owner, syscall(SYS_getpid));
}

static void start_in_child(void) {
  owner = syscall(SYS_getpid);
  is_announced = 1;
  announce(BEGINS_COUNTING);
}

/* Since the counters start again from zero, it does no harm to write them twice. */
__attribute__((used)) static void covpipe_mark(enum message_kind kind, int has_written) {
  if (kind == HAS_COUNTED && !has_written) {
    __gcov_dump();
    __gcov_reset();
  }
  announce(kind);
}

/* A note leads to that function. A symbol would not do, since a library may hide all of its own. */
enum { NOTE_TYPE = 0x636f7670 };
__asm__(".pushsection .note.covpipe, \"a\", %note\n.balign 4\n.long 8, 4, 0x636f7670\n.asciz \"covpipe\"\n.long covpipe_mark - .\n.popsection");

/* Clang's code writes the counters of its own module before it calls exec, and leaves them as they are. This is where it called from. */
static char *written_at;
#ifdef __clang__
#define NOTE_CALLER() written_at = written_at ? written_at : __builtin_return_address(0)
#else
#define NOTE_CALLER()
#endif

static int has_written(const struct dl_phdr_info *module) {
  for (const ElfW(Phdr) *segment = module->dlpi_phdr; segment < module->dlpi_phdr + module->dlpi_phnum; segment++) {
    if (segment->p_type == PT_LOAD && (uintptr_t)written_at - module->dlpi_addr - segment->p_vaddr < segment->p_memsz) return 1;
  }
  return 0;
}

static int mark_module(struct dl_phdr_info *module, size_t size, void *kind) {
  (void)size;
  for (const ElfW(Phdr) *segment = module->dlpi_phdr; segment < module->dlpi_phdr + module->dlpi_phnum; segment++) {
    if (segment->p_type != PT_NOTE || segment->p_align > 4) continue;
    for (char *at = (char *)(module->dlpi_addr + segment->p_vaddr), *end = at + segment->p_memsz; at < end;) {
      ElfW(Nhdr) *note = (ElfW(Nhdr) *)at;
      char *content = at + sizeof *note + (note->n_namesz + 3) / 4 * 4;
      if (note->n_type == NOTE_TYPE) {
        __typeof__(&covpipe_mark) mark = (void *)(content + *(int32_t *)content);
        mark(*(enum message_kind *)kind, has_written(module));
      }
      at = content + (note->n_descsz + 3) / 4 * 4;
    }
  }
  return 0;
}

static void mark_all(enum message_kind kind) {
  int error = errno;
  if (owner == syscall(SYS_getpid)) dl_iterate_phdr(mark_module, &kind);
  errno = error;
}

/* Endings. Counters are exact only where the compiler allowed for a call not to return. So they are written when
 * the program calls _exit or abort, or fails an assert, but not when a signal interrupts it or the C library aborts from within. */

static volatile sig_atomic_t aborting;

static int has_default_action(int number) {
  struct sigaction action;
  return sigaction(number, NULL, &action) < 0 || action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN;
}

/* A signal is blocked while its handler runs. One that the program raised by aborting has interrupted nothing. */
static void dump_if_exact(void) {
  sigset_t blocked;
  sigprocmask(SIG_BLOCK, NULL, &blocked);
  for (int number = 1; number < 32; number++) {
    if (sigismember(&blocked, number) && !has_default_action(number) && !(aborting && number == SIGABRT)) return;
  }
  mark_all(HAS_COUNTED);
}

static void on_abort(int number) {
  static const struct sigaction usual = {.sa_handler = SIG_DFL};
  if (aborting) dump_if_exact();
  sigaction(number, &usual, NULL);
  syscall(SYS_tkill, syscall(SYS_gettid), number);
}

static void catch_abort(void) {
  static const struct sigaction ours = {.sa_handler = on_abort};
  if (has_default_action(SIGABRT)) sigaction(SIGABRT, &ours, NULL);
}

#define ENDING(name, parameters, arguments, ...) \
  HOOK(void, name, parameters) {                 \
    __VA_ARGS__;                                 \
    NEXT(name) arguments;                        \
  }
ENDING(_exit, (int status), (status), dump_if_exact())
ENDING(_Exit, (int status), (status), dump_if_exact())
ENDING(abort, (void), (), aborting = 1, catch_abort())
ENDING(__assert_fail, (const char *claim, const char *file, unsigned line, const char *function), (claim, file, line, function),
       aborting = 1, catch_abort())

/* An exec ends the counting too, unless it fails. */
#define EXEC(name, parameters, arguments, ...) \
  HOOK(int, name, parameters) {                \
    __VA_ARGS__;                               \
    mark_all(HAS_COUNTED);                     \
    written_at = NULL;                         \
    int failure = NEXT(name) arguments;        \
    mark_all(BEGINS_COUNTING);                 \
    return failure;                            \
  }
EXEC(execv, (const char *path, char *const *argv), (path, argv), NOTE_CALLER())
EXEC(execvp, (const char *path, char *const *argv), (path, argv), NOTE_CALLER())
EXEC(execve, (const char *path, char *const *argv, char *const *env), (path, argv, env), NOTE_CALLER())
EXEC(execvpe, (const char *path, char *const *argv, char *const *env), (path, argv, env), NOTE_CALLER())
EXEC(fexecve, (int fd, char *const *argv, char *const *env), (fd, argv, env), )

/* EXEC_LIST gathers the words of a call like execl's. The environment, if it has one, comes after them. */
#define EXEC_LIST(name, exec, env)                                  \
  HOOK(int, name, (const char *path, char *first, ...)) {           \
    NOTE_CALLER();                                                  \
    va_list list;                                                   \
    size_t n = 0;                                                   \
    va_start(list, first);                                          \
    for (char *word = first; word; n++) word = va_arg(list, char *); \
    va_end(list);                                                   \
    char *argv[n + 1];                                              \
    argv[0] = first;                                                \
    va_start(list, first);                                          \
    for (size_t i = 1; i <= n; i++) argv[i] = va_arg(list, char *); \
    char **variables = env;                                         \
    va_end(list);                                                   \
    return exec(path, argv, variables);                             \
  }
EXEC_LIST(execl, execve, environ)
EXEC_LIST(execle, execve, va_arg(list, char **))
EXEC_LIST(execlp, execvpe, environ)

/* The priority puts these outside all of the program's own constructors and destructors. */
__attribute__((constructor(101))) static void covpipe_start(void) {
  owner = syscall(SYS_getpid);
  is_announced = !&covpipe_fork_server;
  announce(BEGINS_COUNTING);
#ifdef __GLIBC__
  /* Before version 2.34, pthread_atfork is in another library. */
  extern void *__dso_handle __attribute__((visibility("hidden")));
  extern int __register_atfork(void (*)(void), void (*)(void), void (*)(void), void *);
  __register_atfork(NULL, NULL, start_in_child, __dso_handle);
#else
  pthread_atfork(NULL, NULL, start_in_child);
#endif
  at_quick_exit(dump_if_exact); /* The handler that is registered first runs last. */
#ifndef COVPIPE_LIBRARY
  /* A framework with a handler of its own passes the signal on to the one that it found. */
  if (look_up("COVPIPE_MEASURE_ABORTS")) catch_abort();
#endif
}

__attribute__((destructor(101))) static void covpipe_finish(void) { announce(HAS_COUNTED); }
