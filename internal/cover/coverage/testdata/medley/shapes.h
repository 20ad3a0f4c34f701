// Templates and inline functions that several units compile.
#pragma once

struct Fault {
  int code;
};

struct Guard {
  int *depth;
  explicit Guard(int *d) : depth(d) { ++*depth; }
  ~Guard() { if (*depth > 0) --*depth; }
};

struct Shape {
  virtual ~Shape() {}
  virtual int area(int scale) const = 0;
};

inline int half(int n) {
  if (n % 2) return (n - 1) / 2;
  return n / 2;
}

static inline int sign(int n) { return n < 0 ? -1 : n > 0; }

template <class T> T clip(T value, T most) {
  auto flip = [](T v) {
    return v < 0 ? -v : v;
  };
  if (sizeof(T) > 4 && value > 1000) return 1000;
  for (int i = 0; i < 3; i++) if (flip(value) > most) value /= 2;
  return value;
}

template <class F> int repeat(int times, F f) {
  int total = 0;
  while (times-- > 0)
    total += f(times);
  return total;
}

int risky(int n);
int leap(int n);
int stored(int n);
