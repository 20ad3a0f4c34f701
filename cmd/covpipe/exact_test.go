package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"covpipe/internal/testenv"
)

const (
	sharedCases = "internal/cover/coverage/testdata/cases/"
	medley      = "internal/cover/coverage/testdata/medley"
)

func TestRowsEqualGcov(t *testing.T) {
	t.Parallel()
	for folder, tests := range map[string]string{
		small:                         "0 0\n3 1\n9 2\nx\n",
		"examples/course":             "0 0\n-7 2147483647\n4242 17\n100000 -100000\n12 12\nx\n",
		sharedCases + "same-basename": "-1\n0\n5\n50\n",
		medley:                        "0\n1\n3\n7\n13\n42\n99\nx\n",
	} {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			t.Parallel()
			p := newProject(t, folder)
			testenv.Write(t, p.path("tests.txt"), tests)
			byHand := buildByHand(p, p.useSources(""))
			var want strings.Builder
			for test := range strings.Lines(tests) {
				want.WriteString(byHand.row(test) + "\n")
			}
			for _, mode := range []string{"exec", "fork"} {
				p.run("--until", "matrix", "--set", "run-per-test.mode="+mode)
				got := p.read("out/new.txt")
				// gcov reports unit by unit, so it gives no order to the branches of a header that units share.
				if got != want.String() && (folder != medley || !slices.Equal(sortedColumns(got), sortedColumns(want.String()))) {
					t.Errorf("mode %s gives\n%sand gcov\n%s", mode, got, &want)
				}
			}
		})
	}
}

func sortedColumns(matrix string) []string {
	columns := map[int]string{}
	for row := range strings.Lines(matrix) {
		for i, cell := range strings.Fields(row) {
			columns[i] += cell
		}
	}
	return slices.Sorted(maps.Values(columns))
}

// handBuild is a program built and measured with nothing of covpipe's.
type handBuild struct {
	project
	binary   string
	counters []string
}

func buildByHand(p project, sources []string) handBuild {
	objects := p.TempDir()
	b := handBuild{project: p, binary: filepath.Join(objects, "program")}
	compiler, link := "gcc", []string{"--coverage", "-o", b.binary}
	for i, source := range sources {
		if !strings.HasSuffix(source, ".c") {
			compiler = "g++"
		}
		stem := filepath.Join(objects, fmt.Sprint("unit", i))
		p.check(p.command(compiler, "--coverage", "-O0", "-c", source, "-o", stem+".o").Run())
		link, b.counters = append(link, stem+".o"), append(b.counters, stem+".gcda")
	}
	p.check(p.command(compiler, link...).Run())
	return b
}

type gcovReport struct {
	Files []struct {
		File  string
		Lines []struct {
			Function string `json:"function_name"`
			Number   int    `json:"line_number"`
			Branches []struct{ Count int64 }
		}
	}
}

type gcovBranch struct {
	file, function string
	line, arm      int
}

// row runs one test alone, and spells which branches gcov then finds taken.
func (b handBuild) row(test string) string {
	program := b.command(b.binary)
	program.Stdin = strings.NewReader(test)
	if err := program.Run(); !errors.As(err, new(*exec.ExitError)) {
		b.check(err)
	}
	var order []gcovBranch
	taken := map[gcovBranch]bool{}
	for _, counters := range b.counters {
		output, err := b.command("gcov", "-b", "--json-format", "--stdout", counters).Output()
		var report gcovReport
		b.check(errors.Join(err, json.NewDecoder(bytes.NewReader(output)).Decode(&report), os.Remove(counters)))
		for branch, count := range report.branches {
			// A header's function is listed by every unit that holds it.
			if _, listed := taken[branch]; !listed {
				order = append(order, branch)
			}
			taken[branch] = taken[branch] || count > 0
		}
	}
	cells := make([]string, len(order))
	for i, branch := range order {
		cells[i] = map[bool]string{false: "0", true: "1"}[taken[branch]]
	}
	return strings.Join(cells, " ")
}

// branches leaves out the system's headers, which alone have absolute paths.
func (r gcovReport) branches(yield func(gcovBranch, int64) bool) {
	for _, file := range r.Files {
		for _, line := range file.Lines {
			for arm, branch := range line.Branches {
				if !filepath.IsAbs(file.File) && !yield(gcovBranch{file.File, line.Function, line.Number, arm}, branch.Count) {
					return
				}
			}
		}
	}
}

func TestAwkwardCases(t *testing.T) {
	t.Parallel()
	table, err := os.ReadFile(filepath.Join(repository, sharedCases, "expected.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range slices.Collect(strings.Lines(string(table)))[1:] {
		cells := strings.Split(row, "\t")
		name, flags := cells[0], strings.TrimSuffix(cells[1], "-")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if name == "negative-count" && runtime.GOARCH != "amd64" {
				t.Skip("division by zero traps on x86 only")
			}
			folder := sharedCases + name
			if _, err := os.Stat(filepath.Join("testdata", "cases", name)); err == nil {
				folder = "cmd/covpipe/testdata/cases/" + name
			}
			p := newProject(t, folder)
			p.useSources(flags)
			p.run()
			for path, want := range map[string]string{
				"goals": cells[2], "full.covered": cells[3], "reduced.covered": cells[3],
				"unmeasured.length": strings.ReplaceAll(cells[4], "-", "0"), "verified": "true",
			} {
				if got, err := valueAt(json.RawMessage(p.read("out/results.json")), path); got != want {
					t.Errorf("%s is %s (%v), want %s", path, got, err, want)
				}
			}
		})
	}
}
