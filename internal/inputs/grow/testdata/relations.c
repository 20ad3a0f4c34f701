#include <limits.h>
#include <stdio.h>

#define SECRET 4242

static int sign(long long n) { return n > 0 ? 1 : n < 0 ? -1 : 0; }

int main(void) {
    int a = 0, b = 0;
    scanf("%d %d", &a, &b);
    long long x = a, y = b;
    if (a == b) puts("equal");
    if (a == SECRET) puts("secret");
    if (a == 17 && b == -300) puts("pair");
    if (x + y == 1000) {
        if (x - y == 200) puts("600 and 400");
        if (a % 97 == 13) puts("remainder");
    }
    if (x - y == 77) puts("difference");
    if (x * y == 391 && a > 1 && b > 1) puts("factors");
    if (x == 2 * y && b > 5000) puts("double");
    if (3 * x + 7 == y && a < -50) puts("line");
    if (a > 100) {
        if (a < 200) {
            if (b >= 5000 && b <= 5010) {
                if (a % 7 == 3) puts("deep");
            }
        } else if (a % 1000 == 777 && b % 256 == 129) {
            puts("two remainders");
        }
    }
    if ((a & 0xFF) == 0x5A && (b >> 8) == 0x1234) puts("bits");
    if ((a ^ b) == 0x55AA) puts("xor");
    if (x * x + y * y == 625 && a > 0 && b > 0) puts("circle");
    if (b > 0 && a > INT_MAX - b) puts("overflow");
    if (b < 0 && a < INT_MIN - b) puts("underflow");
    if (a == INT_MIN && b == -1) puts("cannot divide");
    else if (b != 0 && a / b == 12 && a % b == 5) puts("quotient");
    if (sign(x + y) == 0 && a != 0) puts("opposite");
    return 0;
}
