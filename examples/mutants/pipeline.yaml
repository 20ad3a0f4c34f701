# Keep the tests that catch bugs, not only those that take branches.
version: 1
name: mutants
stages:
  - clean
  - load-tests: {lines: tests.txt}
  - instrument: {sources: [postage.c]}
  - run-per-test
  - gcov-parse
  # Each mutant that some test kills becomes a goal of the matrix.
  - mutate
  - matrix
  - optimal-reduce
  - rerun
  - report: {formats: [text, json, html, mutation]}
