/* Prints the postage of a parcel, in cents, from its grams, its kilometres and 1 for express. */
#include <stdio.h>

#define LETTER_GRAMS 50
#define MOST_GRAMS 2000
#define LOCAL_KM 100

static int postage(int grams, int km, int express) {
  int cents = 120;
  if (grams <= 0 || grams > MOST_GRAMS) return -1;
  if (grams > LETTER_GRAMS) cents += grams / 10;
  if (km >= LOCAL_KM && grams > LETTER_GRAMS) cents *= 2;
  if (express) cents += 300;
  return cents;
}

int main(void) {
  int grams = 0, km = 0, express = 0;
  if (scanf("%d %d %d", &grams, &km, &express) != 3) return 1;
  printf("%d\n", postage(grams, km, express));
  return 0;
}
