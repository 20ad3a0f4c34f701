/* The run time of a program that is built with -fsanitize-coverage=trace-pc,trace-cmp.
 *
 * It records the edges that a run takes and the comparisons that it makes, in a
 * file that covpipe has mapped too, so the record survives a crash. The layout
 * is that of internal/run/sancov/record.go.
 *
 * Each program and shared library has a copy of its own, which names code by its
 * distance from that copy. So a name is the same wherever the system loads it. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define HOOK __attribute__((visibility("hidden")))
#define CALLER pc_of(__builtin_return_address(0))

enum { MAX_EDGES = 1 << 14, MAX_COMPARISONS = 1 << 13, MAX_SITES = 1 << 13, MAX_FRAMES = 128 };
/* Past these counts, a site's hits, a switch's cases and a string's letters are not all recorded. */
enum { MAX_HITS = 32, MAX_CASES = 256, MAX_LETTERS = 32 };
enum kind { INTEGER, FLOAT, CASE, LETTER };

struct edge {
  uint64_t from, to, count;
};

struct comparison {
  uint64_t site, pc;
  double left, gap;
  uint32_t next;
  uint8_t hit, kind;
  uint16_t part;
};

struct record {
  uint64_t limit, steps, last_block;
  uint32_t edge_count, comparison_count;
  struct edge edges[MAX_EDGES];
  struct comparison comparisons[MAX_COMPARISONS];
};

HOOK struct record *covpipe_record;

/* A site is a comparison in the code, together with the calls that led to it. */
static struct site {
  uint64_t id;
  uint32_t hits;
  /* closest holds, for a gap below, at and above zero, the late hit that was nearest to zero. */
  uint16_t closest[3];
} sites[MAX_SITES];
static uint32_t site_count;

/* These hash tables hold indexes from 1, and are never more than half full. */
static uint16_t edge_table[2 * MAX_EDGES], site_table[2 * MAX_SITES];

/* The frames mirror the program's stack, so that an edge joins two blocks of one
 * function even if there is a call between them. */
static __thread struct frame {
  uintptr_t address;
  uint64_t block;
} frames[MAX_FRAMES];
static __thread int depth;
/* undecided is the last comparison, until the block that follows it is known. */
static __thread struct comparison *undecided;

HOOK void __sanitizer_cov_trace_pc(void);

/* The upper half of a PC tells the copies of this file apart. */
static uint64_t pc_of(void *code) {
  uint64_t anchor = (uintptr_t)__sanitizer_cov_trace_pc;
  return (uintptr_t)code - anchor + (((uintptr_t)&covpipe_record - anchor) << 32);
}

static uint64_t mix(uint64_t a, uint64_t b) {
  uint64_t h = (a * 0x9e3779b97f4a7c15u + b) * 0xbf58476d1ce4e5b9u;
  return h ^ h >> 31;
}

/* open_record does nothing in a library that starts before the fork server has a test. */
static struct record *open_record(void) {
  const char *path = getenv("COVPIPE_SANCOV");
  if (!path) return NULL;
  int saved = errno, fd = open(path, O_RDWR);
  void *memory = mmap(NULL, sizeof(struct record), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  close(fd);
  errno = saved;
  return covpipe_record = memory == MAP_FAILED ? NULL : memory;
}

static void count_edge(struct record *r, uint64_t from, uint64_t to) {
  for (uint32_t slot = mix(from, to);; slot++) {
    uint16_t *entry = &edge_table[slot % (2 * MAX_EDGES)];
    if (!*entry) {
      uint32_t index = r->edge_count;
      if (index >= MAX_EDGES) return;
      r->edges[index] = (struct edge){from, to, 0};
      *entry = r->edge_count = index + 1;
    }
    struct edge *edge = &r->edges[*entry - 1];
    if (edge->from == from && edge->to == to) {
      edge->count++;
      return;
    }
  }
}

HOOK void __sanitizer_cov_trace_pc(void) {
  struct record *r = covpipe_record ? covpipe_record : open_record();
  if (!r) return;
  if (++r->steps > r->limit) _exit(0);
  uintptr_t address = (uintptr_t)__builtin_frame_address(0);
  uint64_t block = CALLER;
  while (depth > 0 && frames[depth].address < address) depth--;
  if (frames[depth].address != address) {
    if (depth < MAX_FRAMES - 1) depth++;
    frames[depth] = (struct frame){address, 0};
  }
  count_edge(r, frames[depth].block, block);
  r->last_block = frames[depth].block = block;
  if (undecided) undecided->next = block;
  undecided = NULL;
}

static struct site *find_site(uint64_t id) {
  for (uint32_t slot = id;; slot++) {
    uint16_t *entry = &site_table[slot % (2 * MAX_SITES)];
    if (!*entry) {
      uint32_t index = site_count;
      if (index >= MAX_SITES) return NULL;
      sites[index].id = id;
      *entry = site_count = index + 1;
    }
    if (sites[*entry - 1].id == id) return &sites[*entry - 1];
  }
}

/* compare records a site's first hits, and of the later ones only the closest.
 * The part is the number of a case or of a letter, each of which is a site. */
static void compare(enum kind kind, uint64_t pc, uint64_t part, double left, double gap) {
  struct record *r = covpipe_record;
  undecided = NULL;
  if (!r || __builtin_isnan(gap)) return;
  uint64_t id = mix(pc, part);
  for (int up = 1; up <= 2 && up < depth; up++) id = mix(id, frames[depth - up].block);
  struct site *site = find_site(id);
  if (!site) return;

  uint32_t index = r->comparison_count, hit = site->hits++;
  uint16_t *closest = &site->closest[(gap >= 0) + (gap > 0)];
  /* Loops may not use up the room that the code after them needs. */
  int late = hit >= MAX_HITS || (hit > 0 && index >= MAX_COMPARISONS / 2);
  if (late && *closest) {
    index = *closest - 1;
    if (__builtin_fabs(gap) >= __builtin_fabs(r->comparisons[index].gap)) return;
  } else {
    if (index >= MAX_COMPARISONS) return;
    r->comparison_count = index + 1;
    if (late) *closest = index + 1;
  }
  int is_equality = kind == CASE || kind == LETTER;
  r->comparisons[index] = (struct comparison){id, pc, left, gap, is_equality && gap == 0, late ? MAX_HITS : hit, kind, part};
  if (!is_equality) undecided = &r->comparisons[index];
}

/* The gap is worked out before it is rounded, since a double cannot tell large neighbours apart. */
static void compare_integers(enum kind kind, uint64_t pc, uint64_t part, int64_t a, int64_t b) {
  compare(kind, pc, part, a, a < b ? -(double)((uint64_t)b - a) : (double)((uint64_t)a - b));
}

/* The compiler does not say whether the operands have a sign. Most do. */
#define INTEGER_HOOKS(bytes, bits) \
  HOOK void __sanitizer_cov_trace_cmp##bytes(uint##bits##_t a, uint##bits##_t b) { \
    compare_integers(INTEGER, CALLER, 0, (int##bits##_t)a, (int##bits##_t)b); \
  } \
  HOOK void __sanitizer_cov_trace_const_cmp##bytes(uint##bits##_t constant, uint##bits##_t b) { \
    compare_integers(INTEGER, CALLER, 0, (int##bits##_t)b, (int##bits##_t)constant); \
  }
INTEGER_HOOKS(1, 8)
INTEGER_HOOKS(2, 16)
INTEGER_HOOKS(4, 32)
INTEGER_HOOKS(8, 64)

HOOK void __sanitizer_cov_trace_cmpf(float a, float b) { compare(FLOAT, CALLER, 0, a, (double)a - b); }
HOOK void __sanitizer_cov_trace_cmpd(double a, double b) { compare(FLOAT, CALLER, 0, a, a - b); }

/* The list holds the number of cases, the width of the value in bits, and then the cases. */
HOOK void __sanitizer_cov_trace_switch(uint64_t value, uint64_t *list) {
  int unused = list[1] < 64 ? 64 - list[1] : 0;
  for (uint64_t i = 0; i < list[0] && i < MAX_CASES; i++) {
    compare_integers(CASE, CALLER, i, (int64_t)(value << unused) >> unused, (int64_t)(list[2 + i] << unused) >> unused);
  }
}

/* The C library's comparisons are replaced by ones that record each pair of letters
 * up to the first that differs. std::string calls them too. They are weak, so a
 * program may still define its own. */
enum { STOP_AT_NUL = 1, IGNORE_CASE = 2 };

static int compare_letters(const void *first, const void *second, size_t size, int how) {
  const unsigned char *s = first, *t = second;
  for (size_t i = 0; i < size; i++) {
    int a = how & IGNORE_CASE ? tolower(s[i]) : s[i], b = how & IGNORE_CASE ? tolower(t[i]) : t[i];
    if (covpipe_record && i < MAX_LETTERS) compare(LETTER, frames[depth].block, i, a, a - b);
    if (a != b || (how & STOP_AT_NUL && !a)) return a - b;
  }
  return 0;
}

#define WEAK __attribute__((weak))

/* std::string compares only as many letters as the shorter word has. If they agree, the
 * next pair shows that one word ends and the other does not. Reading it cannot fault
 * unless it starts a page. */
WEAK int memcmp(const void *a, const void *b, size_t size) {
  int result = compare_letters(a, b, size, 0);
  const unsigned char *s = (const unsigned char *)a + size, *t = (const unsigned char *)b + size;
  if (result == 0 && covpipe_record && size > 0 && size < MAX_LETTERS && (uintptr_t)s % 4096 && (uintptr_t)t % 4096 && (!*s || !*t)) {
    compare(LETTER, frames[depth].block, size, *s, *s - *t);
  }
  return result;
}

WEAK int strcmp(const char *a, const char *b) { return compare_letters(a, b, SIZE_MAX, STOP_AT_NUL); }
WEAK int strncmp(const char *a, const char *b, size_t size) { return compare_letters(a, b, size, STOP_AT_NUL); }
WEAK int strcasecmp(const char *a, const char *b) { return compare_letters(a, b, SIZE_MAX, STOP_AT_NUL | IGNORE_CASE); }
WEAK int strncasecmp(const char *a, const char *b, size_t size) { return compare_letters(a, b, size, STOP_AT_NUL | IGNORE_CASE); }

WEAK char *strstr(const char *text, const char *part) {
  for (size_t size = __builtin_strlen(part);; text++) {
    if (compare_letters(text, part, size, STOP_AT_NUL) == 0) return (char *)text;
    if (!*text) return NULL;
  }
}
