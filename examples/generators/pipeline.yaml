# One program under each input scheme: covpipe run --set generate-inputs.rng=uniform
version: 1
name: generators
stages:
  - clean
  # rng is uniform, split-433, boundary or mixed. Only mixed reads `constants`.
  - generate-inputs: {n: 2000, seed: 1, rng: mixed, constants: [p.c]}
  - instrument: {sources: [p.c]}
  - run-per-test: {timeout: 1s}
  - gcov-parse
  - mutate
  - matrix
  # Without k, the pick keeps all the coverage and all the kills.
  - greedy-reduce
  - rerun
  - report
