# yaml-language-server: $schema=schema/pipeline.schema.json
# The course job: generate n random tests, keep the k that cover most, and compare.
version: 1
name: course
stages:
  - clean
  - generate-inputs: {n: 1000, rng: uniform, seed: 1}
  - instrument:
      sources: [examples/course/p.cpp]
  - run-per-test: {timeout: 1s}
  - gcov-parse
  - matrix: {export: true}
  - greedy-reduce: {k: 5}
  - rerun
  - report
