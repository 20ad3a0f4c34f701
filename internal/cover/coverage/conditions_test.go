package coverage

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"covpipe/internal/cc/toolchain"
	"covpipe/internal/testenv"
)

const conditionFlag = "-fcondition-coverage"

func forEachConditionCompiler(t *testing.T, test func(t *testing.T, k kit)) {
	kits := slices.DeleteFunc(slices.Clone(allKits(t)), func(k kit) bool {
		return k.Compiler.Family != toolchain.GCC || k.Compiler.Major < 14
	})
	if len(kits) == 0 {
		testenv.Missing(t, "GCC 14 or later")
	}
	for _, k := range kits {
		t.Run(k.Compiler.Version, func(t *testing.T) {
			t.Parallel()
			test(t, k)
		})
	}
}

func TestGeneratedConditionsAgreeWithGcov(t *testing.T) {
	forEachConditionCompiler(t, func(t *testing.T, k kit) {
		for seed, level := range []string{"-O0", "-O2"} {
			root := testenv.Files(t, map[string]string{"main.c": generateUnit(uint64(seed), "unit", 3) + generateMain("unit")})
			s := k.compile(t, root, []string{"main.c"}, conditionFlag, level)
			d := must(NewDecoder(s.Program, Scope{}))(t)
			for _, inputs := range [][]string{{"1"}, {"20"}, {"1", "20", "300", "4000"}} {
				prefix := s.run(t, inputs...)
				assertEqual(t, "conditions", s.conditionsByGcov(t, prefix), conditionsByLine(d.Table(), s.checked(t, d, prefix)))
			}
		}
	})
}

func TestConditionsInTemplatesAndHeadersAgreeWithGcov(t *testing.T) {
	forEachConditionCompiler(t, func(t *testing.T, k kit) {
		s := k.compile(t, fixture(t, "medley"), []string{"main.cc", "jumps.cc", "library.cc"}, conditionFlag)
		prefix, outcomes := s.run(t, "13", "4"), 0
		for _, scope := range []Scope{{MergeInstances: true}, {}, everything} {
			d := must(NewDecoder(s.Program, scope))(t)
			if covered := s.checked(t, d, prefix).Conditions; len(covered) == 0 || len(d.Table().Conditions) <= outcomes {
				t.Errorf("%+v has %d outcomes after %d, and %d are covered", scope, len(d.Table().Conditions), outcomes, len(covered))
			}
			outcomes = len(d.Table().Conditions)
		}
	})
}

func TestTheWidestDecisionAndMarkers(t *testing.T) {
	forEachConditionCompiler(t, func(t *testing.T, k kit) {
		terms := make([]string, 64)
		for i := range terms {
			terms[i] = fmt.Sprint("x == ", 7*i)
		}
		source := "#include <stdio.h>\nint main(void) {\n  volatile int x = 0;\n  scanf(\"%d\", &x);\n" +
			"  if (x < 0 && x > -5) return 2; // LCOV_EXCL_BR_LINE\n  if (" + strings.Join(terms, " || ") + ") return 1;\n}\n"
		s := k.compile(t, testenv.Files(t, map[string]string{"main.c": source}), []string{"main.c"}, conditionFlag)
		d := must(NewDecoder(s.Program, Scope{}))(t)
		covered := s.checked(t, d, s.run(t, "441")).Conditions
		assertEqual(t, "outcomes", 128, len(d.Table().Conditions))
		assertEqual(t, "covered", []Hit{{Index: 126, Count: 1}}, covered)
		assertEqual(t, "the outcome", Condition{Line: 6, Number: 63, True: true}, d.Table().Conditions[126])
	})
}

// conditionsByLine lists each line's outcomes, each as its number, its value and whether it is covered.
func conditionsByLine(t *Table, run Counts) map[int][]string {
	lines := map[int][]string{}
	for i, c := range t.Conditions {
		covered := slices.ContainsFunc(run.Conditions, func(hit Hit) bool { return int(hit.Index) == i })
		lines[c.Line] = append(lines[c.Line], fmt.Sprint(c.Number, c.True, covered))
	}
	return lines
}

// conditionsByGcov does the same for a program of one file, from untouched notes and without covpipe's reader of reports.
func (s subject) conditionsByGcov(t *testing.T, prefix string) map[int][]string {
	dir := t.TempDir()
	testenv.Write(t, filepath.Join(dir, "p.gcno"), string(must(os.ReadFile(s.Objects[0].Notes))(t)))
	testenv.Write(t, filepath.Join(dir, "p.gcda"), string(must(os.ReadFile(prefix+s.Objects[0].Counters))(t)))
	var report struct {
		Files []struct {
			Lines []struct {
				Number     int `json:"line_number"`
				Conditions []struct {
					Count        int
					MissingTrue  []int `json:"not_covered_true"`
					MissingFalse []int `json:"not_covered_false"`
				}
			}
		}
	}
	output := command(t, dir, s.Gcov.Command[0], "--conditions", "--json-format", "--stdout", "p.gcda")
	if err := json.Unmarshal(output, &report); err != nil {
		t.Fatal(err)
	}
	lines := map[int][]string{}
	for _, line := range report.Files[0].Lines {
		for _, c := range line.Conditions {
			for i := range c.Count / 2 {
				lines[line.Number] = append(lines[line.Number],
					fmt.Sprint(i, true, !slices.Contains(c.MissingTrue, i)), fmt.Sprint(i, false, !slices.Contains(c.MissingFalse, i)))
			}
		}
	}
	if len(lines) == 0 {
		t.Fatal("gcov lists no conditions")
	}
	return lines
}
