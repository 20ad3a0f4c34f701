/* The fork server's memory collector. A forked test leaves its counters in
 * memory that it shares with the server, and writes no .gcda file. */
#pragma once
#include <stddef.h>

/* open_collector is called in the server, with the path of a counter map. */
void open_collector(const char *map_path);

/* collector_is_marking says that the server's only purpose is a run of the program without its main. */
int collector_is_marking(void);

/* start_collecting is called in a test whose counters may come from memory. */
void start_collecting(void);

/* before_destructors is called when a test exits. It chooses between memory and files. */
void before_destructors(void);

/* collected_in_memory tells which of the two it chose. */
int collected_in_memory(void);

/* take_profile returns, in the server, what the last test left. That is NULL if it wrote files or did not exit. */
const char *take_profile(size_t *size);
