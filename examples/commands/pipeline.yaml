# Reduces a list of command lines for a program that a Makefile builds.
name: commands
stages:
  - load-tests: {commands: commands.txt}
  - instrument:
      build: make clean && make # old objects would have no counters
      binary: pick
  - run-per-test                # "< file" is relative to this folder
  - gcov-parse
  - matrix
  - optimal-reduce              # the fewest tests that keep every branch
  - rerun                       # the real gcov checks the pick
  - report                      # the chosen lines are in out/reduced.txt
