{{template "head"}}
  - clean

  {{template "stage" .Build}}

  # The full suite: inputs that are found by running the program n times.
  # If you have one, use `- load-tests: {lines: tests.txt}` instead.
  - grow-inputs:
      n: 5000
      seed: 1
      timeout: 1s
      # What the program reads from standard input: here, two 32-bit ints.
      # Add `min` and `max` to narrow them. Other types: float, choice, string, list.
      values:
        - {type: int, repeat: 2}

  # A test that crashes or takes longer is listed as unmeasured.
  - run-per-test: {timeout: 1s}
  - gcov-parse
  - matrix: {export: true}

  # Keep at most k tests. Remove k to keep all the coverage, or
  # use optimal-reduce in its place for a pick that is proven best.
  - greedy-reduce: {k: 5}

  {{template "tail"}}
