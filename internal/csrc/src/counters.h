/* Reads the coverage counters of this process from its memory.
 *
 * covpipe finds the counters in the symbol tables, and hands over a map of them
 * (see internal/run/counters). Nothing here calls malloc, or a function that
 * the sandbox or a sanitizer would take for the test's own doing.
 *
 * The fuzz driver is linked with a user's code, hence the long names. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/* A module is the program or one of its instrumented libraries. */
struct counter_module {
  uint64_t size, date;    /* of its file, which a sandbox gives another inode; both zero for the program */
  uint64_t runtime;       /* where the coverage runtime keeps its list of objects */
  uint64_t first_span, end_span;
  uint64_t base, dynamic; /* where the module and its dynamic section are, once it is found */
};

struct counter_map {
  /* marking is set in the first map, from whose .gcda files covpipe learns which counter is which. */
  uint64_t marking, module_count, span_count, counter_count;
  struct counter_module modules[];
};

/* covpipe_open_counters returns NULL if the map cannot be read, or does not fit this process. A marking map marks the counters. */
struct counter_map *covpipe_open_counters(const char *path);

/* covpipe_profile_room is the most bytes that the counters of all modules can take as a profile. */
size_t covpipe_profile_room(const struct counter_map *map);

/* covpipe_write_profile encodes a module's counters as a gcov.Profile, and returns the end of what it wrote. */
char *covpipe_write_profile(const struct counter_map *map, size_t module, char *out);

/* covpipe_reset_counters sets every counter to what a run without any input counts. */
void covpipe_reset_counters(const struct counter_map *map);

/* covpipe_counters_are_whole tells whether the map's counters are all that this process has counted. They are not
 * once it has had a child, or has opened a library. */
int covpipe_counters_are_whole(void);

/* covpipe_map_file maps a private copy of a whole file, or returns NULL. */
char *covpipe_map_file(const char *path, size_t *size);
