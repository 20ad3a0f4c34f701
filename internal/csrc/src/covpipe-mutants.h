/* The switches of a program that holds all its mutants. This is included before the
 * program's own first line, in any C or C++ from 1989 on. So it includes nothing,
 * which would fix the C library's feature macros too early, and it needs no library.
 *
 * COVPIPE_MUTANTS, a macro, is the number of mutants. The variable COVPIPE_MUTANT
 * is the number of the one that is on, or else a word:
 *   reach  marks, in the file that COVPIPE_TRACE names, each mutant that is reached;
 *   probe  also marks each that would have changed a value, which is called infecting.
 * All of a test's processes share the file. It has two bytes for each mutant: the bits
 * of covpipe_marks, and how often the mutant infected. */
#if !defined COVPIPE_MUTANTS_H && !defined __ASSEMBLER__
#define COVPIPE_MUTANTS_H

#define covpipe_quote(text) #text
#define covpipe_prefixed(prefix, name) covpipe_quote(prefix) name
#define covpipe_libc(name) __asm__(covpipe_prefixed(__USER_LABEL_PREFIX__, name))
/* The linker keeps one copy for each program or library. */
#define covpipe_shared __attribute__((weak, visibility("hidden")))
/* A race of threads may lose a count, but never that a mutant was reached or infected. */
#define covpipe_function covpipe_shared __attribute__((no_sanitize_thread, no_instrument_function))

#ifdef __cplusplus
extern "C" {
#endif

char *covpipe_getenv(const char *) covpipe_libc("getenv");
int covpipe_openat(int, const char *, int, ...) covpipe_libc("openat");
char *covpipe_mmap(void *, __SIZE_TYPE__, int, int, int, long) covpipe_libc("mmap");
#ifdef __linux__
/* A program may well have a variable that is called close. */
int covpipe_close(int) covpipe_libc("__close") __attribute__((weak));
#else
int covpipe_close(int) covpipe_libc("close");
#endif

/* An idle mutant is off and has nothing left to mark, so that its switch costs one look at this array. */
covpipe_shared char covpipe_idle[COVPIPE_MUTANTS] = {0};
covpipe_shared struct covpipe_settings {
  int ready, chosen, probing;
  char *trace;
} covpipe_state = {0, -1, 0, 0};

enum covpipe_marks { covpipe_reached = 1, covpipe_at_first = 2, covpipe_at_last = 4, covpipe_probed = 8 };

covpipe_function void covpipe_start(void) {
  enum { read_and_write = 2, readable_and_writable = 3, shared = 1 };
  /* A call that the sandbox looks at can take longer than a quick test. It looks at each variable
   * that is asked for and not set, but not at an openat with this folder; see page.h. */
  enum { unseen = -4242 };
  const char *word = covpipe_getenv("COVPIPE_MUTANT"), *path;
  if (word && *word >= '0' && *word <= '9') {
    int number = 0;
    while (*word) number = 10 * number + (*word++ - '0');
    covpipe_state.chosen = number;
  } else if (word && (*word == 'r' || *word == 'p') && (path = covpipe_getenv("COVPIPE_TRACE"))) {
    int file = covpipe_openat(unseen, path, read_and_write);
    char *trace = covpipe_mmap(0, 2 * COVPIPE_MUTANTS, readable_and_writable, shared, file, 0);
    if (trace != (char *)-1) covpipe_state.trace = trace, covpipe_state.probing = *word == 'p';
    if (covpipe_close) covpipe_close(file);
  }
  __atomic_store_n(&covpipe_state.ready, 1, __ATOMIC_RELEASE);
}

/* covpipe_reach tells whether a mutant is on. */
covpipe_function int covpipe_reach(int mutant) {
  if (!__atomic_load_n(&covpipe_state.ready, __ATOMIC_ACQUIRE)) covpipe_start();
  if (mutant == covpipe_state.chosen) return 1;
  if (covpipe_state.trace && !covpipe_state.trace[2 * mutant]) covpipe_state.trace[2 * mutant] = covpipe_reached;
  if (!covpipe_state.probing) covpipe_idle[mutant] = 1;
  return 0;
}

covpipe_function int covpipe_note(int mutant, int infects) {
  enum { enough = 64 };
  unsigned char *marks = (unsigned char *)covpipe_state.trace + 2 * mutant, old = marks[0], times = marks[1];
  int first = old & covpipe_probed ? old & covpipe_at_first : infects ? covpipe_at_first : 0;
  marks[0] = covpipe_reached | covpipe_probed | first | (infects ? covpipe_at_last : 0);
  if (infects && times < enough) marks[1] = times + 1;
  if (times >= enough) covpipe_idle[mutant] = 1;
  return 0;
}

#ifdef __cplusplus
}
#endif

#define covpipe_busy(mutant) !__atomic_load_n(&covpipe_idle[mutant], __ATOMIC_RELAXED)

/* covpipe_on tells whether a mutant is on. It evaluates infects only while it probes.
 * running is covpipe_running in a constexpr function, and 1 elsewhere. */
#define covpipe_on(running, mutant, infects) \
  (running && covpipe_busy(mutant) && \
   (covpipe_reach(mutant) || (covpipe_busy(mutant) && covpipe_note(mutant, infects))))

/* These follow a condition in parentheses, and overrule it. */
#define covpipe_always_true(running, mutant, infects) \
  ? covpipe_on(running, mutant, 0) || 1 : covpipe_on(running, mutant, infects)
#define covpipe_always_false(running, mutant, infects) \
  ? !covpipe_on(running, mutant, infects) : covpipe_on(running, mutant, 0) && 0
#define covpipe_negated(running, mutant, infects) \
  ? !covpipe_on(running, mutant, infects) : covpipe_on(running, mutant, infects)

/* covpipe_differ compares numbers and pointers, and tells 0 from -0. It takes any other values as different.
 * covpipe_changes is for the sides of an assignment, which in C may be structures too. */
#ifndef __cplusplus
#define covpipe_running 1
#define covpipe_scalar(value, otherwise) __builtin_choose_expr(__builtin_classify_type(value) < 10, value, otherwise)
#define covpipe_sign(value) !__builtin_signbit(__builtin_choose_expr(__builtin_classify_type(value) == 8, value, 0.0))
#define covpipe_differ(a, b) (a != b || covpipe_sign(a) != covpipe_sign(b))
#define covpipe_changes(a, b) (covpipe_scalar(a, 0) != covpipe_scalar(b, 1) || covpipe_sign(a) != covpipe_sign(b))
#else

/* A constexpr function stays one, and the compiler evaluates it as the original. */
#if defined __clang__ ? __clang_major__ >= 9 : __GNUC__ >= 9
#define covpipe_running !__builtin_is_constant_evaluated()
#else
#define covpipe_running 1
#endif

#ifdef __clang__
/* A constant with a switch is none, and so may seem too wide for a list in braces. */
#pragma clang diagnostic ignored "-Wc++11-narrowing"
#endif

/* This has a size only for two types that are the same. */
template <class, class> struct covpipe_same;
template <class T> struct covpipe_same<T, T> {};

struct covpipe_value {
  bool known;
  unsigned long long integer;
  double real;
  template <class T> covpipe_value(const T &) : known(false), integer(0), real(0) {}
  template <class T> covpipe_value(T *pointer) : known(true), integer((__UINTPTR_TYPE__)pointer), real(0) {}
  covpipe_value(float number) : known(true), integer(0), real(number) {}
  covpipe_value(double number) : known(true), integer(0), real(number) {}
#define covpipe_integer(type) covpipe_value(type number) : known(true), integer(number), real(0) {}
#define covpipe_integers(type) covpipe_integer(signed type) covpipe_integer(unsigned type)
  covpipe_integer(bool) covpipe_integer(char) covpipe_integers(char) covpipe_integers(short)
  covpipe_integers(int) covpipe_integers(long) covpipe_integers(long long)
};

#define covpipe_changes covpipe_differ
inline bool covpipe_differ(covpipe_value a, covpipe_value b) {
  return !a.known || !b.known || a.integer != b.integer || a.real != b.real ||
         !__builtin_signbit(a.real) != !__builtin_signbit(b.real);
}
#endif

#endif
