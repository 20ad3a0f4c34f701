cmake_minimum_required(VERSION 3.20)
project(roman CXX)
set(CMAKE_CXX_STANDARD 17)

add_library(roman roman.cc)

enable_testing()
find_package(GTest REQUIRED)
include(GoogleTest)
add_executable(roman_test roman_test.cc)
target_link_libraries(roman_test roman GTest::gtest_main)
gtest_discover_tests(roman_test NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60)
