#ifndef MATCH_H
#define MATCH_H

#include <stdbool.h>

/* Whether all of text fits pattern, where ? is any character, * is any run of
   them, and a backslash makes the next character plain. */
bool match(const char *pattern, const char *text, bool ignore_case);

#endif
