workdir: work
output: published
stages:
  - load-tests: {lines: tests.txt}
  - instrument: {sources: [p.c]}
  - run-per-test
  - gcov-parse
  - detect-faults: {versions: v1}
  - mutate
  - matrix: {export: true, faults: true}
  - greedy-reduce
  - rerun
  - report: {formats: json}
