# From a reference solution alone to a few tests that catch students' bugs.
version: 1
name: grading
workdir: .covpipe/grading
output: out/grading
stages:
  - clean
  - instrument: {sources: [fare.c]}
  - grow-inputs:
      n: 3000
      mutants: true
      values:
        - {type: int, min: 0, max: 100} # age
        - {type: int, min: 1, max: 500} # kilometres
        - {type: int, min: 0, max: 23}  # hour
  - run-per-test: {timeout: 1s}
  - gcov-parse
  # Without this, the pick would keep only the branches.
  - mutate
  # Each folder stands for a submission. The pick does not see them.
  - detect-faults: {versions: "versions/*"}
  - matrix: {export: true}
  - optimal-reduce
  - rerun
  - report
