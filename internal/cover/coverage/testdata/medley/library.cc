#include <vector>

#include "shapes.h"

int stored(int n) {
  std::vector<int> values;
  for (int i = 0; i < n % 40; i++) values.push_back(i * 37 % 11);
  if (n > 9) values.insert(values.begin(), repeat(3, [&](int i) { return i % 2 ? n : -n; }));
  try {
    return values.at(5);
  } catch (...) {
    return half(n);
  }
}
