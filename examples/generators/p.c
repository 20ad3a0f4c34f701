/* Sorts a pair of integers into classes, from the common to the very rare. */
#include <limits.h>
#include <stdio.h>

int main(void) {
    int a = 0, b = 0;
    scanf("%d %d", &a, &b);
    if (a < 0 && b < 0)
        puts("both negative");
    if (a % 1000 > 700)
        puts("high last digits"); /* never under split-433 */
    if (a == 0 || b == 0)
        puts("a zero");
    if (a == INT_MIN && b < 0)
        puts("the least int");
    if (a == b)
        puts("equal");
    if (a == 4242 && b > 0)
        puts("the code");
    if (a == 17 && b == -300)
        puts("the pair");
    if ((long long)a + b == 1000 && a > 600)
        puts("a thousand");
    return 0;
}
