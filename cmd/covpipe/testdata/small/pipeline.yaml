stages:
  - clean
  - load-tests: {lines: tests.txt}
  - instrument: {sources: [p.c]}
  - run-per-test
  - gcov-parse
  - matrix: {export: true}
  - greedy-reduce: {k: 2}
  - rerun
  - report
