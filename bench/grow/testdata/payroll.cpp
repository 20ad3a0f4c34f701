// Works out a month's pay. Structs, helper functions, and conditions on computed values.
#include <cstdio>

struct Employee {
    int id, grade, hours;
    double rate;
};

static bool between(long long n, long long low, long long high) { return n >= low && n <= high; }

static int check_digit(int id) {
    int sum = 0;
    for (int weight = 2; id > 0; id /= 10, weight++)
        sum += id % 10 * weight;
    return sum % 11;
}

static double gross(const Employee &e) {
    double pay = e.rate * e.hours;
    if (e.hours > 160)
        pay += (e.hours - 160) * e.rate * 0.5;
    switch (e.grade * 37 + 5) {
    case 116: return pay * 1.1;
    case 449: return pay * 1.25;
    case 3150: return pay + 900;
    }
    return pay;
}

static double tax(double pay) {
    const double limits[] = {1047.5, 4189.25, 12500};
    double due = 0;
    for (int band = 0; band < 3; band++)
        if (pay > limits[band])
            due += (pay - limits[band]) * 0.15;
    return due;
}

int main() {
    Employee staff[2];
    double net[2];
    for (int i = 0; i < 2; i++) {
        Employee &e = staff[i];
        std::scanf("%d %d %d %lf", &e.id, &e.grade, &e.hours, &e.rate);
        if (!between(e.id, 100000, 999999) || check_digit(e.id / 10) != e.id % 10) {
            std::puts("bad id");
            return 1;
        }
        if (!between(e.hours, 0, 320) || e.rate < 9.5 || e.rate > 400) {
            std::puts("bad contract");
            return 2;
        }
        net[i] = gross(e) - tax(gross(e));
        if (net[i] > 4999.99 && net[i] < 5000.01)
            std::puts("a round sum");
    }
    if (staff[0].id == staff[1].id) {
        if (staff[0].hours + staff[1].hours == 417 && staff[0].hours - staff[1].hours == 53)
            std::puts("the split contract");
    } else if (net[0] > 100 && net[0] - net[1] < 0.5 && net[1] - net[0] < 0.5 && staff[0].hours != staff[1].hours) {
        std::puts("equal pay for unequal hours");
    }
    return 0;
}
