package coverage

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"covpipe/internal/cc/toolchain"
)

// figures is one object's coverage in a form that gcov's untouched output and
// the decoder can both be brought to. Nothing of AskGcov is used for it.
type figures struct {
	lines, calls map[string]int64
	// branches are keyed by file and line, and in gcov's order.
	branches map[string][]string
}

func newFigures() figures {
	return figures{map[string]int64{}, map[string]int64{}, map[string][]string{}}
}

func (s subject) place(t *testing.T, file string, line int) string {
	if !filepath.IsAbs(file) {
		file = s.Root + "/" + file
	}
	if _, known := realPaths.Load(file); !known {
		realPaths.Store(file, must(filepath.EvalSymlinks(file))(t))
	}
	resolved, _ := realPaths.Load(file)
	return fmt.Sprint(resolved, ":", line)
}

var realPaths sync.Map

func arm(count int64, throw bool) string { return fmt.Sprint(count, " throw=", throw) }

// rawFigures runs gcov as a person would, on the compiler's own notes.
func (s subject) rawFigures(t *testing.T, prefix string) figures {
	o := s.Objects[0]
	if err := os.Link(o.Notes, prefix+o.Notes); err != nil {
		t.Fatal(err)
	}
	ask := func(flag string) []byte {
		return command(t, s.Root, s.Gcov.Command[0], slices.Concat(s.Gcov.Command[1:], []string{"-b", "-t", flag, prefix + o.Counters})...)
	}
	if s.Compiler.Family == toolchain.Clang {
		return s.textFigures(t, string(ask("-c")))
	}
	return s.jsonFigures(t, ask("--json-format"))
}

func (s subject) jsonFigures(t *testing.T, output []byte) figures {
	var document struct {
		Files []struct {
			File      string
			Functions []struct {
				Name  string
				Calls int64 `json:"execution_count"`
			}
			Lines []struct {
				Number   int `json:"line_number"`
				Count    int64
				Branches []struct {
					Count int64
					Throw bool
				}
			}
		}
	}
	if err := json.Unmarshal(output, &document); err != nil {
		t.Fatal(err)
	}
	f := newFigures()
	for _, file := range document.Files {
		for _, function := range file.Functions {
			f.calls[function.Name] += function.Calls
		}
		for _, line := range file.Lines {
			at := s.place(t, file.File, line.Number)
			f.lines[at] += line.Count
			for _, b := range line.Branches {
				f.branches[at] = append(f.branches[at], arm(b.Count, b.Throw))
			}
		}
	}
	return f
}

var textRecord = regexp.MustCompile(`(?m)^ *(?:-: *0:Source:(.*)|(\d+|#####): *(\d+):|` +
	`function (\S+) called (\d+)|(branch) +\d+ (?:taken (\d+)|never))`)

func (s subject) textFigures(t *testing.T, output string) figures {
	number := func(digits string) int64 {
		n, _ := strconv.ParseInt(digits, 10, 64) // zero is spelled with other signs
		return n
	}
	f := newFigures()
	var file, at string
	for line := range strings.Lines(output) {
		switch m := textRecord.FindStringSubmatch(line); {
		case m == nil:
		case m[1] != "":
			file = m[1]
		case m[3] != "":
			at = s.place(t, file, int(number(m[3])))
			f.lines[at] += number(m[2])
		case m[4] != "":
			f.calls[m[4]] += number(m[5])
		default:
			f.branches[at] = append(f.branches[at], arm(number(m[7]), false))
		}
	}
	return f
}

// assertRaw compares every figure of an object, the zeros too, with gcov's untouched output.
func (s subject) assertRaw(t *testing.T, d *Decoder, prefix string) {
	table, counts := d.Table(), must(d.Decode(s.profile(t, prefix)))(t)
	got, want := newFigures(), s.rawFigures(t, prefix)
	for i, count := range dense(counts.Lines, len(table.Lines)) {
		got.lines[s.place(t, table.Files[table.Lines[i].File].Path, table.Lines[i].Number)] = count
	}
	for i, count := range dense(counts.Functions, len(table.Functions)) {
		got.calls[table.Functions[i].Mangled] += count
	}
	functions := map[string]int{}
	for i, count := range dense(counts.Branches, len(table.Branches)) {
		b := table.Branches[i]
		at := s.place(t, table.Files[b.File].Path, b.Line)
		got.branches[at] = append(got.branches[at], arm(count, b.Throw))
		if b.Number == 0 {
			functions[at]++
		}
	}
	// gcov's releases differ in the order of functions that share a line.
	for at, sharing := range functions {
		if sharing > 1 {
			slices.Sort(got.branches[at])
			slices.Sort(want.branches[at])
		}
	}
	if !maps.Equal(want.lines, got.lines) || !maps.Equal(want.calls, got.calls) ||
		!maps.EqualFunc(want.branches, got.branches, slices.Equal) {
		assertEqual(t, "branches", want.branches, got.branches)
		assertEqual(t, "lines", want.lines, got.lines)
		assertEqual(t, "calls", want.calls, got.calls)
	}
}

func dense(hits []Hit, size int) []int64 {
	counts := make([]int64, size)
	for _, hit := range hits {
		counts[hit.Index] = int64(hit.Count)
	}
	return counts
}
