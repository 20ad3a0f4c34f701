/* The server's end of the protocol that internal/run/process/wire.go describes.
 *
 * Nothing in the server calls malloc, so that every forked test finds the
 * heap as a fresh process would. */
#pragma once
#include <stddef.h>
#include <stdint.h>

enum { VERSION = 4, REQUESTS = 3, REPLIES = 4, PAGE = 5, PART_SIZE = 1 << 16, NUMBERS = 6 };
enum frame_kind { HELLO, OUTPUT, FILE_PART, PROFILE_PART, END };
enum ending { EXITED, SIGNALLED, TIMED_OUT, OUT_OF_MEMORY, TOO_MUCH_OUTPUT, NO_STDIN, NO_DIR, NO_PROGRAM, NO_SCRATCH, NO_RESOURCES };

/* A message is parsed in place. Behind its bytes is room for the pointers of
 * its lists, of which there are fewer than bytes. */
struct message {
  char *memory, *at, *end;
  char **pointers;
  size_t capacity;
};

void *map_memory(size_t size, int sharing);
int write_all(int fd, const char *data, size_t size);

void receive(struct message *m);
uint64_t take_number(struct message *m);
char *take_bytes(struct message *m, size_t size);
char *take_string(struct message *m);
char **take_list(struct message *m);

/* Replies gather in an outbox until it is flushed, so that covpipe wakes once for many tests. */
void open_outbox(void);
void flush_outbox(void);
/* begin_frame returns room for a payload of up to PART_SIZE bytes. */
char *begin_frame(void);
void end_frame(enum frame_kind kind, uint32_t index, uint32_t size);
void send_numbers(enum frame_kind kind, uint32_t index, const uint64_t numbers[NUMBERS]);
