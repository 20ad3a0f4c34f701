// Every case prints its name when it runs.
#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>

struct Plain : testing::Test {
  void TestBody() override {}
  void SetUp() override {
    auto *info = testing::UnitTest::GetInstance()->current_test_info();
    std::printf("\nRAN %s.%s\n", info->test_suite_name(), info->name());
  }
};
TEST_F(Plain, One) {}
TEST_F(Plain, OneMore) {}
TEST_F(Plain, DISABLED_Case) {}
TEST_F(Plain, NotDISABLED_) {}

using DISABLED_Suite = Plain;
TEST_F(DISABLED_Suite, Case) {}

struct Valued : Plain, testing::WithParamInterface<const char *> {};
TEST_P(Valued, Case) {}
TEST_P(Valued, DISABLED_Case) {}
INSTANTIATE_TEST_SUITE_P(Words, Valued, testing::Values("a \"#\n", "\xff"));

struct DISABLED_Valued : Valued {};
TEST_P(DISABLED_Valued, Case) {}
INSTANTIATE_TEST_SUITE_P(Words, DISABLED_Valued, testing::Values(""));

template <typename T> struct Typed : Plain {};
using Types = testing::Types<int, char>;
TYPED_TEST_SUITE(Typed, Types);
TYPED_TEST(Typed, Case) {}

static void add(const char *name) {
  testing::RegisterTest("Made", name, nullptr, nullptr, __FILE__, __LINE__, [] { return new Plain; });
}

static void set_filter(const char *variable) {
  const char *filter = std::getenv(variable);
  if (filter && *filter) testing::GTEST_FLAG(filter) = filter;
}

int main(int argc, char **argv) {
  std::puts("A banner.\n  that looks like a case");
  set_filter("FILTER_BEFORE");
  testing::InitGoogleTest(&argc, argv);
  set_filter("FILTER_AFTER");
  add("std::a-*");
  if (std::getenv("WITH_LOOKALIKE")) add("std__a_b");
  return RUN_ALL_TESTS();
}
