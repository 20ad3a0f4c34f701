#include <stdio.h>

static int is_prime(int n) {
    if (n < 2) return 0;
    for (int d = 2; d <= n / d; d++)
        if (n % d == 0) return 0;
    return 1;
}

static long long divisor_sum(int n) {
    long long sum = 1;
    for (int d = 2; d <= n / d; d++)
        if (n % d == 0) sum += d == n / d ? d : d + n / d;
    return sum;
}

int main(void) {
    int a = 0, b = 0;
    scanf("%d %d", &a, &b);
    if (a <= 1 || b <= 1) return 1;
    long long reversed = 0, cubes = 0, digits = 0;
    for (int n = a; n > 0; n /= 10) {
        reversed = reversed * 10 + n % 10;
        cubes += (n % 10) * (n % 10) * (n % 10);
        digits += n % 10;
    }
    if (reversed == a && a > 1000) puts("a long palindrome");
    if (cubes == a) puts("Armstrong");
    if (digits == 42) puts("digits add up to 42");
    if (divisor_sum(b) == b && b > 100) puts("perfect");
    if (a != b && divisor_sum(a) == b && divisor_sum(b) == a) puts("amicable");
    if (is_prime(a - 1)) puts("after a prime");
    if (is_prime(a) && is_prime(b) && b - a == 2) puts("twin primes");
    if (reversed == b && a != b) puts("mirror images");
    return 0;
}
