# Run this with `covpipe run`; the results land in out/.
# `covpipe stages NAME` lists a stage's options. Paths are relative to this file.
version: 1
stages:
  - clean

  # The full suite. If you have one, use `- load-tests: {lines: tests.txt}` instead.
  - generate-inputs:
      n: 2000
      seed: 1
      # mixed blends random values, boundaries and the literals found in `constants`.
      rng: mixed
      constants: SOURCES
      # What the program reads from standard input: here, two 32-bit ints.
      # Add `min` and `max` to narrow them. Other types: float, choice, string, list.
      values:
        - {type: int, repeat: 2}

  - instrument:
      sources: SOURCES

  # A test that crashes or takes longer is listed as unmeasured.
  - run-per-test: {timeout: 1s}
  - gcov-parse
  - matrix: {export: true}

  # Keep at most k tests. Remove k to keep all the coverage, or
  # use optimal-reduce in its place for a pick that is proven best.
  - greedy-reduce: {k: 5}

  # Run the chosen tests again, and let the real gcov check them.
  - rerun
  - report
