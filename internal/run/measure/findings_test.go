package measure

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"covpipe/internal/suite"
	"covpipe/internal/testenv"
)

// shellSuite hides its files inside one argument, as a program's own code does.
func shellSuite(t *testing.T, lines ...string) suite.Suite {
	var tests []suite.Test
	for _, line := range lines {
		tests = append(tests, suite.Test{Name: line, Command: suite.Command{Program: testenv.Tool(t, "sh"), Args: []string{"-c", line}}})
	}
	return suiteOf(suite.CTest, tests...)
}

func TestOnlyTheReadersOfAChangedInputRunAgain(t *testing.T) {
	p := actor(t)
	outside, folder := filepath.Join(t.TempDir(), "outside"), t.TempDir()
	shell(t, p.Root, "mkdir listed matched; echo a > data; echo a > gone; echo a > unread; echo a > "+outside)
	job := newJob(t, p, shellSuite(t,
		"./prog read data", "./prog read later", "test -e gone && ./prog", "./prog list listed", "./prog read "+outside,
		"./prog glob 'matched/*.txt'", "./prog list "+folder,
		`./prog env SOME_OPTION`, `f=$(mktemp -p .); echo a > $f; ./prog read $f; rm $f; mkdir -p o; echo $$ > o/own; ./prog read o/own`,
	), Settings{})
	for _, change := range []string{
		"echo b > data", "touch later", "rm gone", "touch listed/new", "echo b > " + outside,
		"touch matched/a.txt", "touch " + folder + "/new", "",
	} {
		measure(t, job)
		shell(t, p.Root, "touch data; date +%N > unread")
		if n := missing(t, job); n != 0 {
			t.Fatalf("before %q, %d tests are missing", change, n)
		}
		shell(t, p.Root, change)
		if change == "" {
			t.Setenv("SOME_OPTION", "1")
		}
		if n := missing(t, job); n != 1 {
			t.Errorf("after %q, %d tests are missing", change, n)
		}
	}
}

func TestWhatALibraryReadsWhileItLoadsCountsForEveryForkedTest(t *testing.T) {
	p := project(t, "gcc", `$CC -pthread -c "$SRC/actor.c"; $CC -fPIC -c "$SRC/early.c"; $CC -shared -pthread early.o -o libearly.so
		$CC -pthread actor.o -Wl,--no-as-needed ./libearly.so -ldl -o prog`)
	job := newJob(t, p, commandSuite(counting(5)...), Settings{Mode: Fork})
	measure(t, job)
	t.Setenv("EARLY_ARGUMENTS", "1")
	if n := missing(t, job); n != 5 {
		t.Errorf("%d tests are missing", n)
	}
}

func TestAnInputThatIsEditedAndRestoredIsNotTrusted(t *testing.T) {
	p := actor(t)
	path := filepath.Join(p.Root, "in")
	testenv.Write(t, path, "old")
	for name, tests := range map[string]suite.Suite{
		"named": commandSuite("read in"), "opened": shellSuite(t, "./prog read in"), "watched": commandSuite("count 1"),
		"stdin": suiteOf(suite.Commands, suite.Test{StdinFile: "in"}), "corpus": suiteOf(suite.Files, suite.Test{File: "in"}),
	} {
		job := newJob(t, p, tests, Settings{})
		if name == "watched" {
			job.Watch = []string{path}
		}
		s := must(Open(t.Context(), job))(t)
		s.tracker.Settle()
		testenv.Write(t, path, "new")
		check(t, s.Run(t.Context(), Shard{}))
		testenv.Write(t, path, "old")
		f := findingsOf(t, s)
		check(t, s.Prune())
		if len(f.Changed) == 0 && f.Edited == "" || missing(t, job) != 1 {
			t.Errorf("the edit of a %s file went unnoticed", name)
		}
	}
}

func TestATimeoutIsNotReused(t *testing.T) {
	job := newJob(t, actor(t), commandSuite("hang -"), Settings{Timeout: 20 * time.Millisecond})
	if f := findings(t, job); f.Transient != 1 || missing(t, job) != 1 {
		t.Errorf("%d tests timed out, and the result was kept", f.Transient)
	}
}

func TestEachTestCountsWhatItDoesAlone(t *testing.T) {
	p := actor(t)
	lines := []string{"read in release in", "read in", "note in", "read in count 1", "claim turn sleep 5", "claim turn sleep 5", "list ."}
	var want []Run
	for _, line := range lines {
		testenv.Write(t, filepath.Join(p.Root, "in"), "data")
		want = append(want, byHand(t, p, "./prog "+line+"; rm -f turn; printf data > in"))
	}
	forEachMode(t, func(t *testing.T, mode Mode) {
		runs, _ := measure(t, newJob(t, p, commandSuite(lines...), Settings{Mode: mode}))
		wantRuns(t, runs, want...)
		if got := string(must(os.ReadFile(filepath.Join(p.Root, "in")))(t)); got != "data" {
			t.Errorf("the input now holds %q", got)
		}
	})
}

func TestAFileBesideAnInputIsFound(t *testing.T) {
	p := actor(t)
	shell(t, p.Root, "mkdir c; echo a > c/a; echo b > c/a.idx")
	runs, _ := measure(t, newJob(t, p, suiteOf(suite.Files, suite.Test{File: "c/a"}), Settings{Args: []string{"read", "@@.idx"}}))
	wantRuns(t, runs, byHand(t, p, "./prog read c/a.idx"))
}
