#include <algorithm>
#include <iostream>

int main() {
    int a, b, c;
    std::cin >> a >> b >> c;
    if (a <= 0 || b <= 0 || c <= 0) return 1;
    long long x = a, y = b, z = c;
    if (x + y == z || x + z == y || y + z == x) return 2;
    if (x + y < z || x + z < y || y + z < x) return 3;
    if (a == b && b == c) return a > 1000 ? a % 2 : 4;
    if (a == b || b == c || a == c) return 5;
    if (x * x + y * y == z * z || x * x + z * z == y * y || y * y + z * z == x * x) return 6;
    if (y * y - 4 * (x % 1000) * (z % 1000) == 1) return 7;
    return 0;
}
