# The course job with the best pick of k tests, where the top pipeline.yaml takes greedy's.
version: 1
name: course-optimal
stages:
  - clean
  - generate-inputs: {n: 1000, rng: uniform, seed: 1}
  - instrument: {sources: [p.cpp]}
  - run-per-test: {timeout: 1s}
  - gcov-parse
  - matrix: {export: true}
  - optimal-reduce: {k: 5}
  - rerun
  - report
