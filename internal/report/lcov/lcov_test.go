package lcov

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/testenv"
)

// arbitrary makes files whose lines, branches and functions have nothing to do with each other, which is the worst that gcov can give.
func arbitrary(random *rand.Rand) (*coverage.Table, Counts, map[string]string) {
	const files, lines = 40, 12
	t, counts, sources := &coverage.Table{}, Counts{}, map[string]string{}
	count := func() uint64 { return random.Uint64N(2) * (1 + random.Uint64N(9)) }
	for file := range files {
		t.Files = append(t.Files, coverage.File{Path: fmt.Sprintf("f%d.cc", file)})
		sources[t.Files[file].Path] = strings.Repeat("x;\n", lines)
		for line := 1; line <= lines; line++ {
			if line == 1 || random.IntN(3) == 0 {
				t.Functions = append(t.Functions, coverage.Function{Name: fmt.Sprint("f", line), File: file, Line: line})
				counts.Functions = append(counts.Functions, count())
			}
			if line > 1 && random.IntN(4) == 0 {
				continue
			}
			t.Lines, counts.Lines = append(t.Lines, coverage.Line{File: file, Number: line}), append(counts.Lines, count())
			for i := range 2 * random.IntN(3) {
				function := len(t.Functions) - 1
				t.Branches = append(t.Branches, coverage.Branch{File: file, Line: line, Function: function, Number: i})
				outcome := coverage.Condition{File: file, Line: line, Function: function, Decision: i / 2, True: i%2 == 0}
				t.Conditions = append(t.Conditions, outcome)
				counts.Branches, counts.Conditions = append(counts.Branches, count()), append(counts.Conditions, count())
			}
		}
	}
	return t, counts, sources
}

func total(counts []uint64, noun string) string {
	reached := 0
	for _, count := range counts {
		reached += int(min(count, 1))
	}
	return fmt.Sprintf("(%d of %d %s)", reached, len(counts), noun)
}

func TestBothGenhtmlsAcceptAnyCounts(t *testing.T) {
	table, counts, sources := arbitrary(rand.New(rand.NewPCG(1, 2)))
	root := testenv.Files(t, sources)
	var trace strings.Builder
	if err := Write(&trace, "full", root, table, counts); err != nil {
		t.Fatal(err)
	}
	testenv.Write(t, filepath.Join(root, "full.info"), trace.String())
	for _, tool := range []string{"genhtml", "genhtml-2"} {
		t.Run(tool, func(t *testing.T) {
			args := []string{"--branch-coverage", "--no-source", "-o", t.TempDir(), filepath.Join(root, "full.info")}
			want := []string{total(counts.Branches, "branches"), fmt.Sprintf(" of %d lines)", len(table.Lines))}
			if tool == "genhtml-2" {
				args, want = append(args, "--mcdc-coverage"), append(want, total(counts.Conditions, "MC/DCs"))
			} else {
				want = append(want, total(counts.Functions, "functions"))
			}
			out, err := exec.CommandContext(t.Context(), testenv.Tool(t, tool), args...).CombinedOutput()
			for _, phrase := range want {
				if err != nil || !strings.Contains(string(out), phrase) {
					t.Fatalf("want %q: %v\n%s", phrase, err, out)
				}
			}
		})
	}
}
