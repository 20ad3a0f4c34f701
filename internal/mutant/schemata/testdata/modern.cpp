// C++ in which a careless switch would not compile, or would change what is printed.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

#define API __attribute__((visibility("default")))
#define GUARD(name) Noisy name

constexpr int kLimit = 10;
const char kLetter = 'k';

constexpr int twice(int n) { return n < 0 ? 0 : n * 2; }
static_assert(twice(2) >= 0, "the compiler sees the original");

template <int N> struct Fixed { int items[N + 1]; };
template <class T> T larger(T a, T b) { return a < b ? b : a; }

struct Noisy {
  ~Noisy() { std::puts("gone"); }
};

class API Money {
 public:
  explicit Money(int cents) : cents_(cents + 1) {}
  Money operator+(Money other) const { return Money(cents_ + other.cents_); }
  bool operator<(Money other) const { return cents_ < other.cents_; }
  explicit operator bool() const { return cents_ > 1; }
  int cents() const { return cents_; }

 private:
  int cents_;
};

// With a minus in place of the plus, a cursor would become a number.
struct Cursor {
  int at;
  Cursor operator+(int steps) const { return Cursor{steps}; }
  operator bool() const { return at; }
};

static void show(Cursor cursor) { std::printf("cursor %d\n", cursor.at); }
static void show(char c) { std::printf("char %c\n", c); }
static void show(int n) { std::printf("int %d\n", n); }
static void show(const Money *money) { std::printf("money %d\n", money ? money->cents() : -1); }
static void keep(Money *money) { show(money); }

int main(int, char **argv) {
  GUARD(guard);
  int n = std::atoi(argv[1]);
  const int size = 2 + 1;
  Fixed<twice(size) + 8> fixed{};
  unsigned char bytes[] = {1, 2};
  Money a(n), b(kLimit);
  std::map<int, int> seen;
  std::string text = "a";
  auto add = [n](int other) { return n + other; };

  seen[n] = 0;
  text += "b";
  fixed.items[size] = twice(n) + bytes[1];
  if (a && !(b < a)) show(kLetter);
  if (int half = n / 2) show(half);
  if (text.size() > 1 && [&] { return n > 3; }()) show('x');
  for (auto it = seen.begin(); it != seen.end(); ++it) show(it->first - size);
  keep(0);
  show(Cursor{n} + n);
  try {
    if (n == kLimit) throw n;
    show(larger(a, b).cents() + larger(n, 4));
  } catch (int thrown) {
    show(add(thrown));
  }
  show((a + b).cents() + fixed.items[size]);
  show(__LINE__);
  return 0;
}
