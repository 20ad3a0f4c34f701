/* A fuzz target that checks a JSON text, and prints it again without its spaces. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct parser {
  const uint8_t *at, *end;
  char out[4096];
  size_t used;
};

static int peek(struct parser *p) { return p->at < p->end ? *p->at : -1; }

static void put(struct parser *p, int c) {
  if (p->used < sizeof p->out) p->out[p->used++] = c;
}

static int accept(struct parser *p, int c) {
  if (peek(p) != c) return 0;
  put(p, *p->at++);
  return 1;
}

static void skip_spaces(struct parser *p) {
  while (peek(p) == ' ' || peek(p) == '\t' || peek(p) == '\n' || peek(p) == '\r') p->at++;
}

static int word(struct parser *p, const char *text) {
  while (*text && accept(p, *text)) text++;
  return !*text;
}

static int digits(struct parser *p) {
  int count = 0;
  for (; peek(p) >= '0' && peek(p) <= '9'; count++) put(p, *p->at++);
  return count;
}

static int number(struct parser *p) {
  size_t start = p->used;
  accept(p, '-');
  if (!accept(p, '0') && !digits(p)) return 0;
  if (accept(p, '.') && !digits(p)) return 0;
  if (accept(p, 'e') || accept(p, 'E')) {
    if (!accept(p, '+')) accept(p, '-');
    if (!digits(p)) return 0;
  }
  if (p->used + 32 > sizeof p->out) return 0;
  p->out[p->used] = 0;
  double value = strtod(p->out + start, NULL);
  int whole = value > -1e9 && value < 1e9 && value == (long)value;
  p->used = start + (whole ? sprintf(p->out + start, "%ld", (long)value) : sprintf(p->out + start, "%g", value));
  return 1;
}

static long code_unit(struct parser *p) {
  long unit = 0;
  for (int i = 0; i < 4; i++) {
    int c = peek(p);
    if (c >= '0' && c <= '9') unit = 16 * unit + c - '0';
    else if (c >= 'a' && c <= 'f') unit = 16 * unit + c - 'a' + 10;
    else if (c >= 'A' && c <= 'F') unit = 16 * unit + c - 'A' + 10;
    else return -1;
    put(p, *p->at++);
  }
  return unit;
}

static int escape(struct parser *p) {
  if (!accept(p, 'u')) return peek(p) > 0 && strchr("\"\\/bfnrt", peek(p)) && accept(p, peek(p));
  long unit = code_unit(p);
  if (unit < 0xd800 || unit > 0xdfff) return unit >= 0;
  if (unit > 0xdbff || !word(p, "\\u")) return 0;
  unit = code_unit(p);
  return unit >= 0xdc00 && unit <= 0xdfff;
}

static int character(struct parser *p) {
  int c = peek(p), more = c >= 0xf0 ? 3 : c >= 0xe0 ? 2 : c >= 0xc2 ? 1 : 0;
  if (c < ' ' || c > 0xf4 || (c >= 0x80 && !more)) return 0;
  for (accept(p, c); more > 0; more--) {
    if (peek(p) < 0x80 || peek(p) > 0xbf) return 0;
    accept(p, peek(p));
  }
  return 1;
}

static int string(struct parser *p) {
  if (!accept(p, '"')) return 0;
  while (!accept(p, '"')) {
    if (!(accept(p, '\\') ? escape(p) : character(p))) return 0;
  }
  return 1;
}

static int value(struct parser *p, int depth);

static int members(struct parser *p, int close, int depth) {
  skip_spaces(p);
  if (accept(p, close)) return 1;
  do {
    skip_spaces(p);
    if (close == '}' && !(string(p) && accept(p, ':'))) return 0;
    if (!value(p, depth + 1)) return 0;
    skip_spaces(p);
  } while (accept(p, ','));
  return accept(p, close);
}

static int value(struct parser *p, int depth) {
  skip_spaces(p);
  if (depth > 3) return 0;
  if (accept(p, '[')) return members(p, ']', depth);
  if (accept(p, '{')) return members(p, '}', depth);
  switch (peek(p)) {
  case '"': return string(p);
  case 't': return word(p, "true");
  case 'f': return word(p, "false");
  case 'n': return word(p, "null");
  default: return number(p);
  }
}

static volatile size_t printed;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct parser p = {.at = data, .end = data + size};
  if (value(&p, 0) && p.at == p.end) printed = p.used;
  return 0;
}
