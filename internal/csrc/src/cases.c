/* A library that is preloaded into a test, to take the functions of its programs as cases.
 *
 * COVPIPE_CASES is a folder with a list for each program and library, under that file's name. A line of a list holds a
 * function's symbol, its source if the symbol is local, an ID and an action, between tabs. The lines are sorted.
 *   0, 1  The function returns this at once, unless COVPIPE_KEEP holds its ID.
 *   t, p  It is test code or product code, and its calls are written to the file COVPIPE_TRACE.
 *   k     As t if COVPIPE_KEEP holds its ID, and else as 0.
 *   s     As t, but if its first call is through a pointer, that call and all later ones return 0 at once.
 *
 * A test may replace functions of the C library with mocks, so this code makes its system calls by number. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

#if defined __x86_64__
typedef unsigned char instruction;
#define BREAKPOINT 0xcc
#define PC(context) ((context)->uc_mcontext.gregs[REG_RIP])
#define PC_AFTER_BREAKPOINT 1
#define RETURN_ADDRESS(context) (*(const instruction **)(context)->uc_mcontext.gregs[REG_RSP])

static void write_return(instruction *entry, int value) {
  const instruction code[] = {0xb8, (instruction)value, 0, 0, 0, 0xc3}; /* mov $value, %eax; ret */
  memcpy(entry, code, sizeof code);
}

static int is_called_by_name(const ucontext_t *context) {
  const instruction *after_call = RETURN_ADDRESS(context);
  int32_t distance;
  memcpy(&distance, after_call - 4, sizeof distance);
  return after_call[-5] == 0xe8 && after_call + distance == (const instruction *)PC(context);
}
#elif defined __aarch64__
typedef uint32_t instruction;
#define BREAKPOINT 0xd4200000
#define PC(context) ((context)->uc_mcontext.pc)
#define PC_AFTER_BREAKPOINT 0
#define RETURN_ADDRESS(context) ((const instruction *)(context)->uc_mcontext.regs[30])

static void write_return(instruction *entry, int value) {
  entry[0] = 0xd2800000 | (instruction)value << 5; /* mov x0, #value */
  entry[1] = 0xd65f03c0;                           /* ret */
  __builtin___clear_cache((char *)entry, (char *)(entry + 2));
}

static int is_called_by_name(const ucontext_t *context) {
  return RETURN_ADDRESS(context)[-1] >> 26 == 0x25; /* bl */
}
#else
#error "functions can be cases only on x86-64 and arm64"
#endif

/* AddressSanitizer would refuse to start after another library. */
__attribute__((visibility("default"))) const char *__asan_default_options(void) { return "verify_asan_link_order=0"; }

static void *map_memory(size_t size, int file) {
  long memory = syscall(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | (file < 0 ? MAP_ANONYMOUS | MAP_NORESERVE : 0), file, 0L);
  return memory == -1 ? NULL : (void *)memory;
}

static char *map_file(const char *path, size_t *size) {
  int file = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY);
  if (file < 0) return NULL;
  *size = (size_t)syscall(SYS_lseek, file, 0L, SEEK_END);
  char *content = (char *)map_memory(*size, file);
  syscall(SYS_close, file);
  return content;
}

/* Tracing. Each function has a breakpoint, which is lifted when it is hit. All are put back whenever a function of the
 * test code is entered for the first time. That shows what each such function calls, and costs little in a long run. */

struct traced {
  instruction *entry, original;
  size_t size;
  const char *id;
  char action, entered;
  struct traced *next_lifted;
};

enum { MOST_TRACED = 1 << 22 };
static struct traced *traced, *lifted_test_code, *lifted_product;
static size_t traced_count;
static char trace_path[PATH_MAX];

static void set_entry(struct traced *f, instruction value) {
  *f->entry = value;
  __builtin___clear_cache((char *)f->entry, (char *)(f->entry + 1));
}

static void put_back(struct traced **lifted) {
  for (; *lifted; *lifted = (*lifted)->next_lifted) set_entry(*lifted, BREAKPOINT);
}

static int compare_entries(const void *a, const void *b) {
  const instruction *x = ((const struct traced *)a)->entry, *y = ((const struct traced *)b)->entry;
  return (x > y) - (x < y);
}

static int compare_address(const void *address, const void *element) {
  const struct traced *f = (const struct traced *)element;
  return (uintptr_t)address < (uintptr_t)f->entry ? -1 : (uintptr_t)address >= (uintptr_t)f->entry + f->size;
}

static struct traced *function_at(uintptr_t address) {
  return (struct traced *)bsearch((void *)address, traced, traced_count, sizeof *traced, compare_address);
}

struct trace_line {
  char text[2048];
  size_t length;
  const struct traced *last;
};

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *frame, void *data) {
  struct trace_line *line = (struct trace_line *)data;
  int is_exact = 0;
  uintptr_t address = _Unwind_GetIPInfo(frame, &is_exact);
  const struct traced *f = function_at(address - !is_exact);
  if (!f || f == line->last) return _URC_NO_REASON;
  size_t length = strlen(f->id);
  if (line->length + length + 2 > sizeof line->text) return _URC_END_OF_STACK;
  line->text[line->length++] = ' ';
  memcpy(line->text + line->length, f->id, length);
  line->length += length;
  line->last = f;
  return _URC_NO_REASON;
}

/* A line says whether the call was by name or through a pointer, and then has the IDs on the stack, from the innermost. */
static void write_call(const ucontext_t *context) {
  struct trace_line line = {{is_called_by_name(context) ? 'n' : 'p'}, 1, NULL};
  _Unwind_Backtrace(add_frame, &line);
  line.text[line.length++] = '\n';
  long file = syscall(SYS_openat, AT_FDCWD, trace_path, O_WRONLY | O_APPEND | O_CREAT, 0600);
  syscall(SYS_write, file, line.text, line.length);
  syscall(SYS_close, file);
}

static void on_breakpoint(int number, siginfo_t *info, void *data) {
  static char busy;
  ucontext_t *context = (ucontext_t *)data;
  struct traced *f = function_at((uintptr_t)PC(context) - PC_AFTER_BREAKPOINT);
  if (info->si_code <= 0 || !f || (uintptr_t)f->entry != (uintptr_t)PC(context) - PC_AFTER_BREAKPOINT) {
    signal(number, SIG_DFL); /* The signal is the program's own. */
    raise(number);
    return;
  }
  int saved = errno;
  PC(context) -= PC_AFTER_BREAKPOINT;
  /* Most calls are within the product. They tell nothing, and writing a line is slow in the sandbox. */
  const struct traced *caller = function_at((uintptr_t)RETURN_ADDRESS(context) - 1);
  if (f->action != 'p' || !caller || caller->action != 'p') write_call(context);
  while (__atomic_test_and_set(&busy, __ATOMIC_ACQUIRE)) syscall(SYS_sched_yield);
  int is_skipped = f->action == 's' && !f->entered && !is_called_by_name(context);
  /* Of a function that is skipped, only its place among the calls of the test code matters. */
  if (f->action != 'p' && !f->entered) put_back(&lifted_test_code);
  if (f->action != 'p' && !f->entered && !is_skipped) put_back(&lifted_product);
  if (is_skipped) {
    write_return(f->entry, 0);
  } else if (*f->entry == BREAKPOINT) { /* Another thread may have come first. */
    set_entry(f, f->original);
    f->entered = 1;
    struct traced **lifted = f->action == 'p' ? &lifted_product : &lifted_test_code;
    f->next_lifted = *lifted;
    *lifted = f;
  }
  __atomic_clear(&busy, __ATOMIC_RELEASE);
  errno = saved;
}

static void add_traced(instruction *entry, size_t size, const char *id, char action) {
  if (!traced) traced = (struct traced *)map_memory(MOST_TRACED * sizeof *traced, -1);
  if (traced && traced_count < MOST_TRACED) traced[traced_count++] = (struct traced){entry, *entry, size, id, action, 0, NULL};
}

static void start_tracing(const char *path) {
  snprintf(trace_path, sizeof trace_path, "%s", path);
  qsort(traced, traced_count, sizeof *traced, compare_entries);
  struct sigaction action = {.sa_sigaction = on_breakpoint, .sa_flags = SA_SIGINFO};
  sigfillset(&action.sa_mask);
  sigaction(SIGTRAP, &action, NULL);
  for (size_t i = 0; i < traced_count; i++) set_entry(&traced[i], BREAKPOINT);
}

/* The lists. */

static const char *lists_folder, *kept;

struct listed {
  const char *symbol, *source, *id, *action;
};

struct list {
  struct listed *lines;
  size_t count;
};

static struct list read_list(const char *object) {
  char path[PATH_MAX];
  const char *slash = strrchr(object, '/');
  snprintf(path, sizeof path, "%s/%s", lists_folder, slash ? slash + 1 : object);
  size_t size = 0;
  char *text = map_file(path, &size);
  /* Each field takes at least one byte. */
  const char **fields = text ? (const char **)map_memory(size * sizeof *fields, -1) : NULL;
  size_t count = 0;
  for (size_t i = 0, start = 0; fields && i < size; i++) {
    if (text[i] != '\t' && text[i] != '\n') continue;
    text[i] = 0;
    fields[count++] = text + start;
    start = i + 1;
  }
  return (struct list){(struct listed *)fields, count / 4};
}

static int compare_listed(const void *a, const void *b) {
  const struct listed *x = (const struct listed *)a, *y = (const struct listed *)b;
  int order = strcmp(x->symbol, y->symbol);
  return order ? order : strcmp(x->source, y->source);
}

static void act(const struct listed *line, instruction *entry, size_t size) {
  char action = *line->action;
  int is_case = action == '0' || action == '1';
  if ((is_case || action == 'k') && !(kept && strstr(kept, line->id))) {
    write_return(entry, action == '1');
  } else if (!is_case) {
    add_traced(entry, size, line->id, action);
  }
}

/* Functions go by their symbols, so that one list also serves the builds with mutants and faults. */
static void act_on_symbols(struct list list, const char *image, uintptr_t base) {
  const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)image;
  const ElfW(Shdr) *sections = (const ElfW(Shdr) *)(image + header->e_shoff);
  for (const ElfW(Shdr) *table = sections; table < sections + header->e_shnum; table++) {
    if (table->sh_type != SHT_SYMTAB) continue;
    const char *names = image + sections[table->sh_link].sh_offset, *source = "";
    const ElfW(Sym) *symbols = (const ElfW(Sym) *)(image + table->sh_offset);
    for (const ElfW(Sym) *s = symbols; s < symbols + table->sh_size / sizeof *s; s++) {
      if (ELF64_ST_TYPE(s->st_info) == STT_FILE) source = names + s->st_name;
      if (ELF64_ST_TYPE(s->st_info) != STT_FUNC || s->st_shndx == SHN_UNDEF) continue;
      struct listed key = {names + s->st_name, ELF64_ST_BIND(s->st_info) == STB_LOCAL ? source : "", NULL, NULL};
      const struct listed *line = (const struct listed *)bsearch(&key, list.lines, list.count, sizeof key, compare_listed);
      if (line) act(line, (instruction *)(base + s->st_value), s->st_size);
    }
  }
}

static int make_code_writable(const struct dl_phdr_info *object) {
  for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
    if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X)) continue;
    uintptr_t start = object->dlpi_addr + segment->p_vaddr, page = start & -getauxval(AT_PAGESZ);
    if (syscall(SYS_mprotect, page, start + segment->p_memsz - page, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) return 0;
  }
  return 1;
}

static int visit_object(struct dl_phdr_info *object, size_t info_size, void *unused) {
  (void)info_size, (void)unused;
  int is_program = (uintptr_t)object->dlpi_phdr == getauxval(AT_PHDR);
  const char *path = is_program ? "/proc/self/exe" : object->dlpi_name;
  char real[PATH_MAX];
  struct list list = {NULL, 0};
  if (realpath(path, real)) list = read_list(real);
  /* A build with mutants runs under the name of the original. */
  if (!list.count && is_program) list = read_list(program_invocation_name);
  size_t size = 0;
  char *image = list.count ? map_file(path, &size) : NULL;
  if (!image) return 0;
  if (make_code_writable(object)) act_on_symbols(list, image, object->dlpi_addr);
  syscall(SYS_munmap, image, size);
  return 0;
}

__attribute__((constructor)) static void take_functions_as_cases(void) {
  int saved = errno;
  lists_folder = getenv("COVPIPE_CASES");
  kept = getenv("COVPIPE_KEEP");
  if (lists_folder) dl_iterate_phdr(visit_object, NULL);
  if (traced_count && getenv("COVPIPE_TRACE")) start_tracing(getenv("COVPIPE_TRACE"));
  errno = saved;
}
