{{template "head"}}
  {{template "stage" .Build}}
  {{template "stage" .Suite}}

  # A test that crashes or passes a limit is listed as unmeasured.
  {{template "stage" .Run}}

  {{template "scope" .}}

  # Equal coverage does not find equal bugs. With this stage, the pick also
  # notices every small change to the code that the full suite notices.
  # - mutate: {limit: 1000}

  - matrix:
      criterion: [branch, line, function]

  # Keep all the coverage in the least run time. Tests that fail, crash or vary stay too.
  - optimal-reduce:
      cost: time

  {{template "tail"}}
