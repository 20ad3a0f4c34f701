#include <cstdio>
#include <cstdlib>

#include "shapes.h"

namespace {
struct Square : Shape {
  int area(int scale) const override { return scale > 4 && scale < 90 ? scale * scale : 1; }
};

int seed = std::getenv("MEDLEY_SEED") ? 2 : 1;

void leave(int n) {
  if (n == 13) std::exit(3);
}
}  // namespace

#define TWINS(a, b) int a(int n) { return n > 1 ? 4 : half(n); } int b(int n) { return n > 2 ? 5 : half(n); }
TWINS(castor, pollux)

int main() {
  int n = 0, total = seed, depth = 0;
  if (std::scanf("%d", &n) != 1) return 2;
  Square square;
  const Shape &shape = square;
  try {
    Guard guard(&depth);
    total += risky(n) + shape.area(n);
  } catch (const Fault &fault) {
    total -= fault.code;
  } catch (...) {
    total = 0;
  }
  switch (n % 5) {
    case 0: total += clip<int>(n, 9); break;
    case 1:
    case 2: total += clip<double>(n, 9.5);  // falls through
    case 3: total += half(n); break;
    default: total += sign(n);
  }
  auto rare = [&](int i) { return i == 7 || depth ? total : 1; };
  total += repeat(n % 300, rare) +
           repeat(2, [n](int i) {
             return i < n ? castor(i) : pollux(n);
           });
  for (int i = 0; i < n % 7; i++) for (int j = 0; j < i; j++) if (j & 1) total++; else total--;
  leave(n);
  std::printf("%d\n", total + leap(n) + stored(n));
}
