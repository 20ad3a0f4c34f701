package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"covpipe/internal/testenv"
)

// The files of this project mark each place that can be edited as «one text|another».
// Among them are bodies, globals, macros, types, overloads, initialisers, comments, and inputs of generated code.
const editable = "cmd/covpipe/testdata/editable"

var (
	editableFiles = []string{"main.cpp", "shapes.cpp", "shapes.h", "weight.cpp", "usage.md"}
	editPattern   = regexp.MustCompile(`(?s)«(.*?)»`)
)

// revision says which of its texts each place has.
type revision []int

// write puts the revision's sources in the project, and returns how many places there are.
func (v revision) write(p project) (places int) {
	for _, name := range editableFiles {
		text := editPattern.ReplaceAllStringFunc(p.read(name+".in"), func(marked string) string {
			texts := strings.Split(strings.Trim(marked, "«»"), "|")
			places++
			if places > len(v) {
				return texts[0]
			}
			return texts[v[places-1]%len(texts)]
		})
		if old, _ := os.ReadFile(p.path(name)); string(old) != text {
			testenv.Write(p, p.path(name), text)
		}
	}
	return places
}

func TestAffectedNeverNamesTooFewAndIncrementalEqualsForce(t *testing.T) {
	t.Parallel()
	for compiler, gcov := range map[string]string{"g++": "gcov", "clang++-14": "llvm-cov-14 gcov"} {
		if compiler != "g++" && !testenv.Strict() {
			continue
		}
		t.Run(compiler, func(t *testing.T) {
			t.Parallel()
			testenv.Tool(t, compiler)
			checkRandomEdits(t, compiler, gcov)
		})
	}
}

func checkRandomEdits(t *testing.T, compiler, gcov string) {
	p, forced, plain := newProject(t, editable), newProject(t, editable), newProject(t, editable)
	testenv.Write(t, p.path("pipeline.yaml"), `stages:
  - load-tests: {lines: tests.txt}
  - instrument: {build: make, binary: prog, compiler: `+compiler+`}
  - run-per-test: {incremental: true}
  - gcov-parse
  - matrix: {criterion: branch-count, export: true}
`)

	testenv.Write(t, forced.path("pipeline.yaml"), p.read("pipeline.yaml"))
	v := make(revision, revision{}.write(p))
	p.run()
	observed := map[string]map[string]string{}
	observeOnce := func(v revision) map[string]string {
		if observed[fmt.Sprint(v)] == nil {
			v.write(plain)
			observed[fmt.Sprint(v)] = observe(plain, compiler, gcov)
		}
		return observed[fmt.Sprint(v)]
	}

	// The slow run with GCC edits every place once, and then pairs of them. Clang's tools take too long for that.
	random := rand.New(rand.NewPCG(16, 1))
	order, rounds, spared := random.Perm(len(v)), 5, 0
	if testenv.Strict() && compiler == "g++" {
		rounds = len(v) + 4
	}
	for round := range rounds {
		edited := random.Perm(len(v))[:2]
		if round < len(v) {
			edited = order[round : round+1]
		}
		earlier := slices.Clone(v)
		for _, place := range edited {
			v[place]++
		}
		v.write(p)
		named, log := p.affected(), p.run()
		if len(named) == strings.Count(p.read("tests.txt"), "\n") && strings.Contains(log, "reused 0") {
			continue // Nothing was left out.
		}
		spared++
		before, after := observeOnce(earlier), observeOnce(v)
		for test, behaviour := range after {
			if behaviour != before[test] && !slices.Contains(named, test) {
				t.Errorf("an edit of places %v changes %q, which is not among %q\nfrom: %s\nto: %s",
					edited, test, named, before[test], behaviour)
			}
		}
		v.write(forced)
		forced.run("--set", "run-per-test.incremental=false")
		for _, name := range []string{"new.txt", "data.txt"} {
			if p.read("out/"+name) != forced.read("out/"+name) {
				t.Fatalf("after an edit of places %v, the incremental %s is not that of a whole run\n%s", edited, name, log)
			}
		}
	}
	if spared < rounds/3 {
		t.Errorf("only %d of %d edits spared any test", spared, rounds)
	}
}

func (p project) affected(args ...string) []string {
	p.Helper()
	output, err := p.command("covpipe", append([]string{"affected"}, args...)...).Output()
	p.check(err)
	return strings.Split(string(output), "\n")[:strings.Count(string(output), "\n")]
}

var (
	executedLine = regexp.MustCompile(`(?m)^ *(\d+)\*?: *\d+:(.*)$`)
	// gcov repeats the lines of a template for each instance, once there are two.
	instanceLines = regexp.MustCompile(`(?m)^-{18}\n\S+:\n( .*\n)*`)
	lineComment   = regexp.MustCompile(` *// \w.*[^;]$| +$`)
)

// observe builds and runs the tests with nothing of covpipe's, and returns each one's output, status and executed lines.
func observe(p project, compiler, gcov string) map[string]string {
	p.Helper()
	build := p.command("make", "CXX="+compiler+" --coverage")
	if output, err := build.CombinedOutput(); err != nil {
		p.Fatalf("%v\n%s", err, output)
	}
	observed := map[string]string{}
	for test := range strings.Lines(p.read("tests.txt")) {
		counters, _ := filepath.Glob(p.path("*.gcda"))
		for _, path := range counters {
			p.check(os.Remove(path))
		}
		cmd := p.command(p.path("prog"))
		cmd.Stdin = strings.NewReader(test)
		output, ending := cmd.Output()
		listing, err := p.command("sh", "-c", gcov+" -t main.gcda shapes.gcda weight.gcda").Output()
		p.check(err)
		var lines []string
		for _, match := range executedLine.FindAllStringSubmatch(instanceLines.ReplaceAllString(string(listing), ""), -1) {
			lines = append(lines, match[1]+lineComment.ReplaceAllString(match[2], ""))
		}
		slices.Sort(lines)
		observed[strings.TrimSuffix(test, "\n")] = fmt.Sprintf("%q %v %q", output, ending, lines)
	}
	return observed
}
