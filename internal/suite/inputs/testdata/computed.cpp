// Conditions on what loops, constructors, casts and the maths library compute.
#include <algorithm>
#include <cmath>
#include <cstdio>

class Wage {
    int hours, rate;

public:
    Wage(int h, int rate) : hours(h - 160), rate(rate) {}
    ~Wage() {}
    long long extra() const { return 3LL * hours + rate; }
};

static int digit_sum(int n) {
    int sum = 0;
    for (; n > 0; n /= 10) sum += n % 10;
    return sum;
}

static void marks(const int *mark) {
    int total = 0;
    for (int i = 0; i < 3; i++) {
        if (mark[i] < 0 || mark[i] > 900) return;
        total += mark[i];
    }
    if (total == 2222) std::puts("total");
}

int main() {
    int a, b, c;
    std::scanf("%d %d %d", &a, &b, &c);
    int mark[] = {a, b, c};
    marks(mark);
    Wage wage(a, b);
    if (wage.extra() == 9001) std::puts("wage");
    if (digit_sum(a) == 61 && digit_sum(b) == 8) std::puts("digits");
    unsigned bits = c;
    if (bits == 0xFEEDFACE) std::puts("bits");
    if (std::round(a / 9.0) == 2718 && std::ceil(b / 4.5) == -314) std::puts("rounded");
    if (std::pow(c - 5000.0, 2) == 1369) std::puts("square");
    if (std::max({a, b, c}) - 7000LL == 451) std::puts("greatest");
    return 0;
}
