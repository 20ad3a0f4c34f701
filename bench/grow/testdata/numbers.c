/* Puzzles on three integers. Remainders, equations in several fields, and digits. */
#include <stdio.h>

struct point {
    long long x, y, z;
};

static long long gcd(long long a, long long b) { return b == 0 ? a : gcd(b, a % b); }

static long long dot(struct point p, struct point q) { return p.x * q.x + p.y * q.y + p.z * q.z; }

static int count_digit(long long n, int digit) {
    int count = 0;
    for (; n > 0; n /= 10)
        count += n % 10 == digit;
    return count;
}

static int collatz_steps(long long n) {
    int steps = 0;
    for (; n > 1; steps++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    return steps;
}

int main(void) {
    struct point p;
    scanf("%lld %lld %lld", &p.x, &p.y, &p.z);
    if (p.x <= 0 || p.y <= 0 || p.z <= 0)
        return 1;
    if ((p.x * 7919 + 13) % 1000003 == 424242)
        puts("the lottery");
    if (p.y % 17 == 3 && p.y % 101 == 55 && p.y % 997 == 640)
        puts("three remainders");
    struct point a = {1, 1, 1}, b = {2, -1, 0}, c = {0, 3, 5};
    if (dot(p, a) == 60000 && dot(p, b) == 5151 && dot(p, c) == 199188)
        puts("three planes");
    if (p.x * p.x - 2468 * p.x == 7654321LL * 7651853)
        puts("a root");
    if (p.x > 1000 && p.y > 1000 && p.x != p.y && gcd(p.x, p.y) == 91)
        puts("a common factor");
    if (count_digit(p.z, 7) == 6 && count_digit(p.z, 3) == 2)
        puts("sevens and threes");
    if (collatz_steps(p.z) == 111)
        puts("a long flight");
    if (((unsigned)p.z * 2654435761u) >> 16 == 0xBEEF)
        puts("the bucket");
    return 0;
}
