#!/bin/sh
echo "$1 in $(pwd -P) with ${A-unset}, ${B-unset}" >>"$LOG"
printf '%s\n' "$3"
printf %s "$4" >&2
test "$2" != signal || kill -9 $$
exit "$2"
