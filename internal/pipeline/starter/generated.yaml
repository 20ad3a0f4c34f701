{{template "head"}}
  - clean

  # The full suite. If you have one, use `- load-tests: {lines: tests.txt}` instead.
  # To search for inputs by running the program, see `covpipe stages grow-inputs`.
  - generate-inputs:
      n: 2000
      seed: 1
      # mixed blends random values, boundaries and the literals found in `constants`.
      rng: mixed
      constants: {{list .Sources}}
      # What the program reads from standard input: here, two 32-bit ints.
      # Add `min` and `max` to narrow them. Other types: float, choice, string, list.
      values:
        - {type: int, repeat: 2}

  {{template "stage" .Build}}

  # A test that crashes or takes longer is listed as unmeasured.
  - run-per-test: {timeout: 1s}
  - gcov-parse
  - matrix: {export: true}

  # Keep at most k tests. Remove k to keep all the coverage, or
  # use optimal-reduce in its place for a pick that is proven best.
  - greedy-reduce: {k: 5}

  {{template "tail"}}
