/* GCC sends fork and exec through its coverage runtime only where they are
 * built-in functions, and a strict -std turns those off: a child would then
 * count its parent's past again, and exec would lose the counters. */
#if defined __STRICT_ANSI__ && !defined __ASSEMBLER__ && !defined __clang__
#pragma redefine_extname fork __gcov_fork
#pragma redefine_extname execl __gcov_execl
#pragma redefine_extname execle __gcov_execle
#pragma redefine_extname execlp __gcov_execlp
#pragma redefine_extname execv __gcov_execv
#pragma redefine_extname execve __gcov_execve
#pragma redefine_extname execvp __gcov_execvp
#endif
