/* A fuzz target for a small INI parser. It has no main: covpipe adds one. */
#include <ctype.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum line { BLANK, COMMENT, SECTION, NUMBER, STRING, WORD, MALFORMED, KINDS };

static const uint8_t *skip_spaces(const uint8_t *p, const uint8_t *end) {
  while (p < end && isspace(*p)) p++;
  return p;
}

static enum line parse_string(const uint8_t *p, const uint8_t *end) {
  for (; p < end; p++) {
    if (*p == '"') return skip_spaces(p + 1, end) == end ? STRING : MALFORMED;
    if (*p == '\\' && ++p == end) break;
  }
  return MALFORMED;
}

static enum line parse_value(const uint8_t *p, const uint8_t *end) {
  if (p == end) return MALFORMED;
  if (*p == '"') return parse_string(p + 1, end);
  if (*p == '-') p++;
  const uint8_t *digits = p;
  while (p < end && isdigit(*p)) p++;
  return p > digits && skip_spaces(p, end) == end ? NUMBER : WORD;
}

static enum line parse_line(const uint8_t *p, const uint8_t *end) {
  p = skip_spaces(p, end);
  if (p == end) return BLANK;
  if (*p == ';' || *p == '#') return COMMENT;
  if (*p == '[') return memchr(p, ']', end - p) ? SECTION : MALFORMED;
  const uint8_t *equals = memchr(p, '=', end - p);
  if (!equals || equals == p) return MALFORMED;
  return parse_value(skip_spaces(equals + 1, end), end);
}

unsigned lines_seen[KINDS];

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  while (size > 0) {
    const uint8_t *newline = memchr(data, '\n', size);
    size_t length = newline ? (size_t)(newline - data) + 1 : size;
    lines_seen[parse_line(data, data + length)]++;
    data += length;
    size -= length;
  }
  return 0;
}
