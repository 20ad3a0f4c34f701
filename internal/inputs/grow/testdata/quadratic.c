#include <math.h>
#include <stdio.h>

int main(void) {
    double a = 0, b = 0, c = 0;
    scanf("%lf %lf %lf", &a, &b, &c);
    if (a == 0) {
        if (b != 0) return 1;
        if (c == 0) puts("every number");
        return 2;
    }
    double d = b * b - 4 * a * c;
    if (fabs(d) < 1e-9) {
        if (b != 0) puts("a double root");
    } else if (d < 0) {
        puts("no real root");
    }
    if (a > 36.5 && a < 37.25 && c == 0.125) puts("narrow");
    if (b / (a * a) >= 18.5 && b / (a * a) < 18.75) puts("a ratio");
    return 0;
}
