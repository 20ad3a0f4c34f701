package kill

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"covpipe/internal/cc/build"
	"covpipe/internal/mutant"
	"covpipe/internal/mutant/operator"
	"covpipe/internal/mutant/schemata"
	"covpipe/internal/run/measure"
	"covpipe/internal/suite"
	"covpipe/internal/testenv"
)

// program does something else for each letter. The digits that stand alone behind a tab are what is mutated.
const program = `#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(void) {
  int c = getchar();
  if (c == 'a' || c == 'b') putchar(c +	0);
  if (c == 'e') return	0;
  if (c == 'h') while (c *	0) {}
  if (c == 's') c +=	0;
  if (c == 'u') putchar(	0);
  if (c == 'v') printf("%d", getpid() +	0);
  if (c == 'x') abort();
  if (c == 'w') sleep(600);
#ifdef COVPIPE_MUTANTS
  if (c == 'd') puts("disturbed");
#endif
  return 0;
}
`

// The mutants of program, which each turn a 0 into a 1.
const (
	prints = iota
	exits
	hangs
	silent
	unreached
	random
	mutants
)

func newJob(t *testing.T) Job {
	testenv.Tool(t, "gcc")
	root := testenv.Files(t, map[string]string{"p.c": program})
	built, err := build.Recipe{Sources: []string{"p.c"}}.Build(t.Context(), build.Job{Root: root, Dir: t.TempDir(), Cache: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(built.Program.Root, "p.c")
	var edits []schemata.Mutant
	for at := range len(program) {
		if span := (operator.Span{Start: at + 1, End: at + 2}); strings.HasPrefix(program[at:], "\t0") {
			edits = append(edits, schemata.Mutant{Path: path, Edit: operator.Edit{Span: span, Host: span, Code: "1"}})
		}
	}
	all := schemata.New(edits, map[string][]byte{path: []byte(program)})
	mutated, err := all.Build(t.Context(), schemata.Job{Program: built.Program, Dir: t.TempDir(), Memo: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	store := t.TempDir()
	return Job{
		Program: built.Program, Mutated: mutated, Mutants: mutants, Form: suite.Lines, Compare: All,
		Settings: measure.Settings{Timeout: time.Hour}, Cache: store, Jobs: 2, Progress: func(int, int) {},
	}
}

// open makes a test of each letter.
func open(t *testing.T, job Job, letters string) *Session {
	t.Helper()
	for _, letter := range letters {
		job.Tests = append(job.Tests, suite.Test{Stdin: string(letter)})
	}
	s, err := Open(t.Context(), job)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func search(t *testing.T, s *Session, results string, want ...Outcome) (reused int) {
	t.Helper()
	all := []int{prints, exits, hangs, silent, unreached, random}
	got, reused, err := s.Search(t.Context(), Query{Mutants: all[:len(want)], Results: results})
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v and error %v, want %v", got, err, want)
	}
	return reused
}

func killedBy(tests ...int) Outcome { return Outcome{Status: mutant.Killed, KilledBy: tests} }

var (
	survived, notReached = Outcome{Status: mutant.Survived}, Outcome{Status: mutant.Unreached}
	undecided            = Outcome{Status: mutant.Undecided}
)

func TestSession(t *testing.T) {
	job := newJob(t)
	for name, test := range map[string]func(*testing.T, Job){
		"statuses": testStatuses, "comparisons": testComparisons, "no tests": testNoTests, "blame": testBlame, "deadline": testDeadline,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, job)
		})
	}
}

func testStatuses(t *testing.T, job Job) {
	s, results := open(t, job, "abehsvx"), t.TempDir()
	want := []Outcome{killedBy(0, 1), killedBy(2), {mutant.Killed, []int{3}, true}, survived, notReached, notReached}
	if first, second := search(t, s, results, want...), search(t, s, results, want...); first != 0 || second != mutants {
		t.Errorf("reused %d and then %d", first, second)
	}
	if got := fmt.Sprint(s.Varying(), s.Failing()); got != "[5] [6]" {
		t.Errorf("varying and failing: %s", got)
	}
	holds, err := s.Recheck(t.Context(), []Claim{{prints, []int{2, 1}}, {hangs, []int{3}}, {silent, []int{4}}, {random, []int{5}}})
	if err != nil || !slices.Equal(holds, []bool{true, true, false, false}) {
		t.Errorf("the claims hold: %v, %v", holds, err)
	}
}

func testComparisons(t *testing.T, job Job) {
	job.Compare = Output
	search(t, open(t, job, "ae"), t.TempDir(), killedBy(0), survived)
	job.Compare = Verdict
	search(t, open(t, job, "ae"), t.TempDir(), survived, killedBy(1))
}

func testNoTests(t *testing.T, job Job) {
	if err := open(t, job, "xv").Check(); !errors.Is(err, ErrNoTests) {
		t.Errorf("got %v", err)
	}
}

func testBlame(t *testing.T, job Job) {
	s := open(t, job, "avd")
	if disturbed, err := s.Disturbed(t.Context()); err != nil || !slices.Equal(disturbed, []int{2}) || s.Agrees() {
		t.Errorf("disturbed: %v, %v", disturbed, err)
	}
}

// The last test would sleep for ten minutes. Since it might kill anything, no mutant survives, now or in a later search.
func testDeadline(t *testing.T, job Job) {
	results, limited := t.TempDir(), job
	limited.Deadline = time.Now().Add(2 * time.Second)
	s := open(t, limited, "asw")
	if !slices.Contains(s.Untried(), 2) {
		t.Errorf("untried: %v", s.Untried())
	}
	search(t, s, results, undecided, undecided, undecided, undecided)
	search(t, open(t, job, "ase"), results, killedBy(0), killedBy(2), notReached, survived)
}
