# The same program, with tests that are found by running it: covpipe run grow.yaml
version: 1
name: grown
workdir: .covpipe/grow
stages:
  - clean
  - instrument: {sources: [p.c]}
  # n counts the runs of the search. It keeps only the inputs that reach something new.
  # With `mutants: true` it goes on to look for inputs that kill mutants.
  - grow-inputs: {n: 2000, seed: 1}
  - run-per-test: {timeout: 1s}
  - gcov-parse
  - mutate
  - matrix
  - greedy-reduce
  - rerun
  - report
