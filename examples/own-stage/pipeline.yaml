# Only this folder's program knows shortest-first: run it with `go run . run`.
name: own-stage
stages:
  - load-tests: {lines: program/years.txt}
  - instrument: {sources: [program/leap.c]}
  - run-per-test
  - gcov-parse
  - matrix
  - shortest-first
  - rerun
  - report
