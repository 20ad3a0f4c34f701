{{template "head"}}
  {{template "stage" .Suite}}
  {{template "stage" .Build}}

  # Inputs that crash or hang are copied to out/crashes/.
  {{template "stage" .Run}}
  {{template "scope" .}}

  # Use branch-count to tell hit counts apart too, as fuzzers do.
  - matrix: {criterion: branch}

  # The fewest files, which land in out/reduced/. Use `cost: size` for the fewest bytes.
  - optimal-reduce: {cost: count}

  {{template "tail"}}
