#include "roman.h"

#include <gtest/gtest.h>

#include <stdexcept>

TEST(ToRoman, Adds) { EXPECT_EQ(to_roman(1666), "MDCLXVI"); }
TEST(ToRoman, Subtracts) { EXPECT_EQ(to_roman(1994), "MCMXCIV"); }
TEST(ToRoman, RefusesZero) { EXPECT_THROW(to_roman(0), std::out_of_range); }
TEST(ToRoman, RefusesTooMuch) { EXPECT_THROW(to_roman(4000), std::out_of_range); }
TEST(FromRoman, TakesLowerCase) { EXPECT_EQ(from_roman("xlii"), 42); }
TEST(FromRoman, DISABLED_TakesClockFaces) { EXPECT_EQ(from_roman("IIII"), 4); }

using RoundTrip = testing::TestWithParam<int>;
TEST_P(RoundTrip, KeepsTheNumber) { EXPECT_EQ(from_roman(to_roman(GetParam())), GetParam()); }
INSTANTIATE_TEST_SUITE_P(Numbers, RoundTrip, testing::Values(1, 4, 9, 14, 40, 90, 400, 1987, 2024, 3999));

using Malformed = testing::TestWithParam<std::string>;
TEST_P(Malformed, IsRefused) { EXPECT_FALSE(from_roman(GetParam())); }
INSTANTIATE_TEST_SUITE_P(Numerals, Malformed, testing::Values("", "IIII", "VX", "MMMM", "12", "X~"));
