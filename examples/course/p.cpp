// A parcel desk. It reads a tracking number and a route code, and prints how
// the parcel travels and what it costs. Any two 32-bit integers will do.
#include <cstdio>

static long long magnitude(int n) {
    return n < 0 ? -static_cast<long long>(n) : n;
}

static int digit_sum(long long n) {
    int sum = 0;
    for (; n > 0; n /= 10)
        sum += n % 10;
    return sum;
}

static long long gcd(long long a, long long b) {
    while (b != 0) {
        long long rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

// The longest run of one digit: 3 for 1777205.
static int longest_run(long long n) {
    int longest = 1, run = 1;
    for (; n >= 10; n /= 10) {
        if (n % 10 != n / 10 % 10)
            run = 1;
        else if (++run > longest)
            longest = run;
    }
    return longest;
}

static int fare(long long parcel, long long route) {
    int weight = parcel % 100;
    switch (route % 5) {
    case 0:
        std::puts("by bicycle");
        return weight > 30 ? 9 : 4;
    case 1:
        std::puts("by van");
        if (weight >= 95)
            return 25;
        return 12;
    case 2:
        std::puts("by rail");
        return 8 + weight / 10;
    case 3:
        std::puts("by sea");
        return 6;
    default:
        std::puts("by air");
        return 30 + weight;
    }
}

static int discount(long long parcel, long long route) {
    int percent = 0;
    if (gcd(parcel, route) > 3)
        percent += 5;
    if (digit_sum(parcel) == digit_sum(route))
        percent += 10;
    if (longest_run(parcel) >= 4)
        percent += 15;
    if (parcel % 7 == 0 && route % 2 == 1)
        percent += 20;
    return percent;
}

int main() {
    int a, b;
    if (std::scanf("%d %d", &a, &b) != 2) {
        std::puts("expected two integers");
        return 1;
    }
    if (a == b) {
        std::puts("the route repeats the tracking number");
        return 0;
    }
    if (0 <= a && a < 99)
        std::puts("staff parcel");

    long long parcel = magnitude(a), route = magnitude(b);
    int price = fare(parcel, route);
    if (a < 0) {
        if (b < 0)
            std::puts("returned from abroad");
        else
            std::puts("returned");
    } else if (b < -2000000000) {
        std::puts("held at customs");
        price += 15;
    }

    long long sum = static_cast<long long>(a) + b;
    if (sum > 2147483647LL)
        std::puts("split over two ledgers");
    else if (sum < -2147483648LL)
        std::puts("written off");

    int percent = discount(parcel, route);
    if (percent >= 30)
        std::puts("ask the manager");
    std::printf("price %d\n", price * (100 - percent) / 100);
    return 0;
}
