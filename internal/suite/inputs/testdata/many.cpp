// Over sixty literals: too many to try every two of them in 2,000 tests.
#include <iostream>

enum Plan { Basic = 310, Plus, Gold = 975 };
const int limit = 12 * 60;

struct Tariff {
    int rate(int plan, int minutes) const {
        switch (plan) {
        case Basic: if (minutes == limit) return 1; break;
        case Plus: if (minutes > 4400 && minutes < 4410) return 2; break;
        case Gold: if (minutes % 60 == 59 && minutes > limit) return 3; break;
        }
        return 0;
    }
};

int main() {
    int a, b;
    std::cin >> a >> b;
    int score = Tariff().rate(a, b);
    if (a == 3285 && b == 4974) score++;
    if (b > 7784 && b < 7793 && a == -425) score += 2;
    if (a >= 6728 && a <= 6748 && b < 3180 && b > 3176) score += 3;
    if (a == -51 && b == 1669) score++;
    if (b > 954 && b < 963 && a == 5191) score += 2;
    if (a >= 6785 && a <= 6805 && b < 3139 && b > 3135) score += 3;
    if (a == 5338 && b == 8008) score++;
    if (b > 770 && b < 779 && a == 8503) score += 2;
    if (a >= 3185 && a <= 3205 && b < -686 && b > -690) score += 3;
    if (a == 2650 && b == 5787) score++;
    if (b > 3679 && b < 3688 && a == 2083) score += 2;
    if (a >= 5480 && a <= 5500 && b < 1714 && b > 1710) score += 3;
    if (a == 278 && b == 1373) score++;
    if (b > 6388 && b < 6397 && a == 1175) score += 2;
    if (a >= 1266 && a <= 1286 && b < -871 && b > -875) score += 3;
    if (a == -813 && b == 2531) score++;
    if (b > 2630 && b < 2639 && a == 1817) score += 2;
    if (a >= 1827 && a <= 1847 && b < 3839 && b > 3835) score += 3;
    return score;
}
