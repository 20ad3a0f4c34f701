package main

import (
	"encoding/json"
	"strings"
	"testing"

	"covpipe/internal/cc/toolchain"
	"covpipe/internal/testenv"
)

const conditionsPipeline = `stages:
  - load-tests: {lines: tests.txt}
  - instrument: {sources: p.c, conditions: true}
  - run-per-test
  - gcov-parse
  - matrix: {criterion: condition}
  - optimal-reduce
  - rerun
  - report: {formats: [json, text, lcov]}
`

const decisionSource = `#include <stdio.h>
int main(void) {
  int a, b, c;
  scanf("%d %d %d", &a, &b, &c);
  if ((a || b) && c) puts("yes");
}
`

// Three tests take every branch of (a || b) && c, but MC/DC needs four: "c false" masks what a and b were.
func TestAPickForConditionsKeepsMCDC(t *testing.T) {
	t.Parallel()
	tried := 0
	for _, command := range testenv.Compilers() {
		c, err := toolchain.FindCompiler(t.Context(), command, "")
		if err != nil || c.Family != toolchain.GCC || c.Major < 14 {
			continue
		}
		tried++
		p := project{T: t, dir: testenv.Files(t, map[string]string{
			"pipeline.yaml": conditionsPipeline, "p.c": decisionSource,
			"tests.txt": "0 0 0\n0 0 1\n0 1 0\n0 1 1\n1 0 0\n1 0 1\n1 1 0\n1 1 1\n",
		})}
		for criterion, tests := range map[string]int{"branch": 3, "condition": 4} {
			p.run("--set", "instrument.compiler="+command, "--set", "matrix.criterion="+criterion)
			var results struct {
				Verified bool
				Reduced  struct {
					Tests      int
					Conditions struct{ Covered, Total int }
				}
			}
			p.check(json.Unmarshal([]byte(p.read("out/results.json")), &results))
			kept := results.Reduced.Conditions
			if !results.Verified || results.Reduced.Tests != tests || kept.Total != 6 || (kept.Covered == 6) != (criterion == "condition") {
				t.Errorf("%s, by %s: %+v", c.Version, criterion, results)
			}
			if !strings.Contains(p.read("out/results.txt"), "(MC/DC)") || !strings.Contains(p.read("out/full.info"), "MCH:6") {
				t.Errorf("%s, by %s: the reports do not show the conditions", c.Version, criterion)
			}
		}
	}
	if tried == 0 {
		testenv.Missing(t, "GCC 14 or later")
	}
}
