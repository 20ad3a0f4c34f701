package measure

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"covpipe/internal/suite"
	"covpipe/internal/testenv"
	"covpipe/internal/trace"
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
		f := must(s.Finish(t.Context()))(t)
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

func TestSpoilingAnInputStopsTheRun(t *testing.T) {
	p := actor(t)
	for _, c := range []struct {
		tests  []suite.Test
		spoils bool
	}{
		{commandTests("read in release in", "read in"), true},
		{commandTests("read in", "note in"), true},
		{commandTests("note in", "read in"), true},
		{append(commandTests("release in"), suite.Test{StdinFile: "in"}), true},
		{append(commandTests("note in"), suite.Test{File: "in"}), true},
		{commandTests("note in", "note in count 1"), false},
		{commandTests("read in release in", "count 1"), false},
	} {
		testenv.Write(t, filepath.Join(p.Root, "in"), "data")
		job := newJob(t, p, suiteOf(suite.Commands, c.tests...), Settings{})
		job.Jobs = 1
		if err := failure(t, job); errors.Is(err, trace.ErrSpoiledInput) != c.spoils || !c.spoils && err != nil {
			t.Errorf("%q, then %q: %v", c.tests[0].Name, c.tests[1].Name, err)
		}
	}
}

func TestTestsThatShareAFileRunAgainAlone(t *testing.T) {
	p := actor(t)
	lines := slices.Repeat([]string{"claim turn sleep 5 release turn"}, 6)
	job := newJob(t, p, commandSuite(append(lines, "note log", "note log count 1")...), Settings{})
	f := findings(t, job)
	if !slices.Equal(f.Shared, []string{"turn"}) || f.Repeated != len(lines) {
		t.Errorf("%d tests ran again for sharing %q", f.Repeated, f.Shared)
	}
	check(t, os.Remove(filepath.Join(p.Root, "log")))
	runs, _ := measure(t, job)
	wantRuns(t, runs[:len(lines)], slices.Repeat([]Run{byHand(t, p, "./prog "+lines[0])}, len(lines))...)
}

func TestAFileBesideACopyIsMissed(t *testing.T) {
	p := actor(t)
	shell(t, p.Root, "mkdir c; echo a > c/a; echo b > c/a.idx")
	for _, isolate := range []bool{false, true} {
		job := newJob(t, p, suiteOf(suite.Files, suite.Test{File: "c/a"}), Settings{Args: []string{"read", "@@.idx"}, Isolate: isolate})
		if got := findings(t, job).Uncopied; !slices.Equal(got, []trace.Finding{{Path: "c/a.idx"}}) {
			t.Errorf("with isolate %t: got %v", isolate, got)
		}
	}
}
