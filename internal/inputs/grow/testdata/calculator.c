#include <limits.h>
#include <stdio.h>

int main(void) {
    int a = 0, b = 0;
    char op = 0;
    scanf("%d %c %d", &a, &op, &b);
    switch (op) {
    case '+':
        if ((b > 0 && a > INT_MAX - b) || (b < 0 && a < INT_MIN - b)) return 1;
        return a + b == 100 ? puts("a hundred") : 0;
    case '*':
        if (a == 0 || b == 0) return 2;
        if ((long long)a * b > INT_MAX || (long long)a * b < INT_MIN) return 1;
        break;
    case '/':
        if (b == 0) return a == 0 ? puts("undefined") : 3;
        if (a == INT_MIN && b == -1) return 1;
        if (a % b == 0 && a / b == 42) puts("the answer");
        break;
    case '^':
        if (b < 0 || b > 30) return 4;
        if (a == 2 && b == 10) puts("a kibi");
        break;
    default:
        puts("unknown");
    }
    return 0;
}
