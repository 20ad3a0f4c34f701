/* Prints the number of days in a year. */
#include <stdio.h>

int main(void) {
  int year = 0;
  if (scanf("%d", &year) != 1) return 0;
  if (year % 4 == 0 && (year % 100 != 0 || year % 400 == 0))
    puts("366");
  else
    puts("365");
  return 0;
}
