// Every case prints its name when it runs.
#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_tag_alias_autoregistrar.hpp>
#include <catch2/catch_test_macros.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <cstdio>
#include <cstdlib>

#define CASE(name, tags) TEST_CASE(name, tags) { std::printf("\nRAN %s\n", name); }
#define LONG "far too long for one line of the list, "

static const int banner = std::puts("A banner");
CATCH_REGISTER_TAG_ALIAS("[@alias]", "[fast]")

CASE("plain", "[fast]")
CASE("plain and more", "[slow]")
CASE("a, b [c] [@alias]", "[fast]")
CASE("\"quoted\" it's", "")
CASE("back\\slash\\", "")
CASE("*", "")
CASE("plain*", "")
CASE("*more", "")
CASE("mid*dle", "")
CASE("~plain", "")
CASE("#hash", "")
CASE("-s", "")
CASE("exclude:plain", "")
CASE(" padded ", "")
CASE("é \xe9", "")
CASE(LONG LONG LONG LONG, "")
CASE("Twin", "")
CASE("twin", "")
CASE("PLAIN", "[.]")
CASE("hidden*", "[.][fast]")
CASE(std::getenv("WITH_LINE_BREAK") ? "two\nlines" : "last", "")
