#include <algorithm>
#include <vector>

#include "shapes.h"

int sorted(int n) {
  std::vector<int> values;
  for (int i = 0; i < n % 40; i++) values.push_back(i * 37 % 11);
  std::sort(values.begin(), values.end(), [](int a, int b) { return a % 2 == b % 2 ? a < b : a % 2 < b % 2; });
  try {
    return values.at(5);
  } catch (...) {
    return half(n);
  }
}
