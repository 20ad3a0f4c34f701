#include "match.h"

#include <ctype.h>

static bool same(unsigned char a, unsigned char b, bool ignore_case) {
  return a == b || (ignore_case && tolower(a) == tolower(b));
}

bool match(const char *pattern, const char *text, bool ignore_case) {
  for (; *pattern; pattern++, text++) {
    if (*pattern == '*') {
      do {
        if (match(pattern + 1, text, ignore_case)) return true;
      } while (*text++);
      return false;
    }
    if (!*text) return false;
    if (*pattern == '?') continue;
    if (*pattern == '\\' && pattern[1]) pattern++;
    if (!same(*pattern, *text, ignore_case)) return false;
  }
  return !*text;
}
