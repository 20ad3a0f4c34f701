# Order the tests by coverage, and see how soon that order finds the faults.
version: 1
name: prioritize
stages:
  - clean
  - generate-inputs:
      n: 500
      seed: 1
      rng: mixed
      constants: [fare.c]
      values:
        - {type: int, min: 0, max: 100} # age
        - {type: int, min: 1, max: 500} # kilometres
        - {type: int, min: 0, max: 23}  # hour
  - instrument: {sources: [fare.c]}
  - run-per-test: {timeout: 1s}
  - gcov-parse
  # Each folder holds fare.c with one fault.
  - detect-faults: {versions: "versions/*"}
  # With `faults: true`, each fault is a goal too.
  - matrix: {criterion: branch}
  # method is additional, total or random.
  - prioritize: {method: additional}
  - rerun
  - report
