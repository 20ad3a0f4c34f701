# Shrinks a fuzz corpus to the fewest bytes that take the same branches.
name: corpus
stages:
  - load-tests: {files: corpus}           # a folder tree, or a glob
  - instrument: {sources: [ini_fuzzer.c]} # a fuzz target needs no main
  - run-per-test                          # each file goes to standard input
  - gcov-parse
  - matrix
  - optimal-reduce: {cost: size}          # bytes, not the number of files
  - rerun                                 # the real gcov checks the pick
  - report                                # the files are in out/reduced/
