# Finds the fewest GoogleTest cases that keep a library's branch coverage.
name: gtest
stages:
  - instrument:
      cmake: {source: .}               # built out of tree, in the workdir
      binary: roman_test
  - discover-tests: {framework: gtest} # or ctest, for the tests that CMake knows
  - run-per-test
  - gcov-parse: {include: [roman.cc]}  # the library, without its tests
  - matrix
  - optimal-reduce
  - rerun                              # the real gcov checks the pick
  - report                             # out/reduced.txt is for --gtest_flagfile
