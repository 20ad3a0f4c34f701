package measure

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"covpipe/internal/run/unmeasured"
	"covpipe/internal/suite"
	"covpipe/internal/testenv"
)

func forEachMode(t *testing.T, test func(t *testing.T, mode Mode)) {
	for _, mode := range bothModes {
		t.Run(string(mode), func(t *testing.T) { test(t, mode) })
	}
}

func TestTestsCountWhatTheyDoByHand(t *testing.T) {
	p := actor(t)
	testenv.Write(t, filepath.Join(p.Root, "data/in put"), "abc")
	testenv.Write(t, filepath.Join(p.Root, "empty"), "")
	t.Setenv("GCOV_PREFIX_STRIP", "99")
	line, file := suite.LineTest("-1 %s\x01'"), suite.Test{File: "data/in put"}
	cases := []struct {
		name     string
		form     suite.Form
		settings Settings
		test     suite.Test
		script   string
	}{
		{"line", suite.Lines, Settings{}, line, `printf -- "-1 %%s\001'\n" | ./prog`},
		{"plain line", suite.Lines, Settings{}, suite.LineTest("-n 5"), `echo '' -n 5 | cut -c2- | ./prog`},
		{"line as file", suite.Lines, Settings{Args: []string{"read", "@@"}}, suite.LineTest("xy"), `echo xy > f; ./prog read f`},
		{"file", suite.Files, Settings{}, file, `./prog < 'data/in put'`},
		{"empty file", suite.Files, Settings{}, suite.Test{File: "empty"}, `./prog < empty`},
		{
			"file inside argument", suite.Files, Settings{Args: []string{"read", "/@@", "read", "-"}, Dir: "/"}, file,
			`./prog read 'data/in put' read -`,
		},
		{"settings first", suite.Commands, Settings{Args: []string{"count"}}, commandTests("7")[0], `./prog count 7`},
		{"redirection", suite.Commands, Settings{Dir: "data"}, suite.Test{StdinFile: "in put"}, `./prog < 'data/in put'`},
		{"environment", suite.Commands, Settings{Env: []string{"A=1", "A=b c"}}, commandTests("env A")[0], `A='b c' ./prog env A`},
		{"no open files of ours", suite.Commands, Settings{}, commandTests("env LD_BIND_NOW files -")[0], `./prog env LD_BIND_NOW files -`},
		{
			"isolated", suite.Commands, Settings{Isolate: true, Repeat: 3},
			suite.Test{Command: suite.Command{Args: []string{"list", ".", "claim", "new", "read", "data/in put"}}},
			`cd "$(mktemp -d -p .)"; ../prog list . claim new read '../data/in put'`,
		},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			const clean = "unset GCOV_PREFIX_STRIP; export TMPDIR=$PWD; "
			want := byHand(t, p, clean+c.script)
			for _, c.settings.Mode = range bothModes {
				got, _ := measure(t, newJob(t, p, suiteOf(c.form, c.test, c.test), c.settings))
				wantRuns(t, got, want, want)
			}
			if c.name != "file inside argument" { // whose mark must be an absolute path
				wantRuns(t, []Run{byHand(t, p, clean+Reproduce(p, c.settings, c.test))}, want)
			}
		})
	}
	if _, err := os.Stat(p.Objects[0].Counters); err == nil {
		t.Error("counters were written beside the build")
	}
}

func wantDead(t *testing.T, pidFile string, count int) {
	t.Helper()
	pids := strings.Fields(string(must(os.ReadFile(pidFile))(t)))
	if len(pids) != count {
		t.Errorf("%d processes were noted, want %d", len(pids), count)
	}
	for _, pid := range pids {
		if syscall.Kill(must(strconv.Atoi(pid))(t), 0) == nil {
			t.Errorf("process %s is still running", pid)
		}
	}
}

func TestMisbehaviourIsRecorded(t *testing.T) {
	p := actor(t)
	cases := []struct{ line, reason string }{
		{"raise 11", "SIGSEGV"}, {"raise 8", "SIGFPE"}, {"raise 6", "SIGABRT"}, {"raise 9", "SIGKILL"},
		{"signal-group 15", "SIGTERM"}, {"signal-parent 15", ""},
		{"_exit 0", ""}, {"exit 3", ""}, {"exit 127", ""}, {"chdir /", ""}, {"thread -", ""},
		{"flood 4096", ""}, {"child pids", ""}, {"daemon pids", ""}, {"daemon pids raise 11", "SIGSEGV"},
		{"grow 60", "memory"}, {"grow 60 hang -", "memory"}, {"grow 5", ""},
		{"counters adcg", "damaged counters"}, {"count \x00", "a NUL byte in an argument"},
		{"count " + strings.Repeat("1", 3<<20), "argument list too long"}, {"count 1", ""},
	}
	var lines []string
	for _, c := range cases {
		lines = append(lines, c.line)
	}
	forEachMode(t, func(t *testing.T, mode Mode) {
		settings := Settings{Mode: mode, Dir: commonFolder(t), Memory: 40 << 20, Env: []string{"COUNTERS=" + p.Objects[0].Counters}}
		runs, log := measure(t, newJob(t, p, commandSuite(lines...), settings))
		for i, c := range cases {
			if got := runs[i]; got.Unmeasured != unmeasured.Parse(c.reason) || (len(got.Profiles) == 1) != (c.reason == "") {
				t.Errorf("%.30q: got %v, want reason %q", c.line, got, c.reason)
			}
		}
		log.want(t, "actor.gcda: the counters file is truncated")
		wantDead(t, filepath.Join(settings.Dir, "pids"), 3)
	})
}

func TestTimeout(t *testing.T) {
	p := actor(t)
	forEachMode(t, func(t *testing.T, mode Mode) {
		unread := suite.Test{Command: suite.Command{Args: []string{"hang", "-"}}, Stdin: strings.Repeat("x", 1<<20)}
		tests := append(commandTests("hang -", "raise 19", "flood -1"), unread)
		job := newJob(t, p, suiteOf(suite.Commands, tests...), Settings{Mode: mode, Timeout: 50 * time.Millisecond})
		runs, _ := measure(t, job)
		wantRuns(t, runs, slices.Repeat([]Run{{Unmeasured: unmeasured.Timeout}}, 4)...)
	})
}

func TestRepeats(t *testing.T) {
	p := actor(t)
	job := newJob(t, p, commandSuite("count 1", "claim once", "claim twice raise 11"), Settings{Repeat: 3, Dir: commonFolder(t)})
	runs, _ := measure(t, job)
	if len(runs[0].Profiles) != 1 || len(runs[1].Profiles) != 2 {
		t.Errorf("got %v, want one profile and then two", runs[:2])
	}
	wantRuns(t, runs[2:], Run{Unmeasured: unmeasured.Signal("SIGSEGV")})
}

func TestMissingInput(t *testing.T) {
	p := actor(t)
	forEachMode(t, func(t *testing.T, mode Mode) {
		tests := suiteOf(suite.Commands, suite.Test{StdinFile: "gone.txt", Source: "universe:7"}, suite.Test{StdinFile: "gone.txt"})
		job := newJob(t, p, tests, Settings{Mode: mode})
		runs, log := measure(t, job)
		wantRuns(t, runs, slices.Repeat([]Run{{Unmeasured: unmeasured.Other("missing input gone.txt")}}, 2)...)
		path := filepath.Join(p.Root, "gone.txt")
		log.want(t, "universe:7: the input file "+path)
		if n := strings.Count(log.buffer.String(), "gone.txt"); n != 1 {
			t.Errorf("the file was logged %d times", n)
		}
		testenv.Write(t, path, "")
		if n := missing(t, job); n != 2 {
			t.Errorf("with the file in place, %d tests are missing", n)
		}
		check(t, os.Remove(path))
	})
}

func TestFaultsThatStopTheRun(t *testing.T) {
	p := actor(t)
	one := commandSuite("count 1")
	wantError(t, failure(t, newJob(t, p, one, Settings{Dir: "nowhere"})), "there is no folder")
	wantError(t, failure(t, newJob(t, p, one, Settings{Args: []string{"@@"}})), "only lines, records and files")
	wantError(t, failure(t, newJob(t, p, suiteOf(suite.Files, suite.Test{File: "gone"}), Settings{})), "cannot read")
	wantError(t, failure(t, newJob(t, p, commandSuite("signal-parent 9 hang -"), Settings{})), "was killed")

	shell(t, p.Root, `echo 'int main(void) { return 0; }' > actor.c; gcc --coverage -c actor.c -o actor.o; gcc --coverage actor.o -o prog`)
	p.Objects[0].Notes = actor(t).Objects[0].Notes
	wantError(t, failure(t, newJob(t, p, one, Settings{})), "actor.gcda: the counters file is foreign")

	check(t, os.Chmod(p.Binaries[0], 0o644))
	forEachMode(t, func(t *testing.T, mode Mode) {
		wantError(t, failure(t, newJob(t, p, one, Settings{Mode: mode})), "permission denied")
	})
	check(t, os.Remove(p.Binaries[0]))
	wantError(t, failure(t, newJob(t, p, one, Settings{})), "cannot start")
}

func TestDriverCases(t *testing.T) {
	p := actor(t)
	dir := commonFolder(t)
	run := func(line string) suite.Command {
		return suite.Command{Program: p.Binaries[0], Args: strings.Fields(line), Dir: dir, Env: []string{"A=abc", "GCOV_PREFIX=/nowhere"}}
	}
	willFail := func(c suite.Command) suite.Command {
		c.Expect.WillFail = true
		return c
	}
	script := func(text string) suite.Command {
		return suite.Command{Program: testenv.Tool(t, "sh"), Args: []string{"-c", text, p.Binaries[0]}, Dir: dir}
	}
	slow := run("hang -")
	slow.Timeout = 50 * time.Millisecond
	failed := func(r Run) Run { return Run{Profiles: r.Profiles, Failed: true} }
	cases := []struct {
		suite.Test
		want Run
	}{
		{suite.Test{Command: run("env A")}, byHand(t, p, "A=abc ./prog env A")},
		{suite.Test{Command: run("exit 1")}, failed(byHand(t, p, "./prog exit 1"))},
		{suite.Test{Command: willFail(run("exit 1"))}, byHand(t, p, "./prog exit 1")},
		{suite.Test{Command: willFail(run("exit 0"))}, failed(byHand(t, p, "./prog exit 0"))},
		{suite.Test{Command: slow}, Run{Unmeasured: unmeasured.Timeout, Failed: true}},
		{suite.Test{Command: script("true")}, Run{Unmeasured: unmeasured.NoCounters}},
		{
			suite.Test{
				Setup:   []suite.Command{script(`"$0" count 1; sleep 1000 & echo $! > pids`)},
				Command: script(`"$0" count 2; kill -0 $(cat pids)`), Cleanup: []suite.Command{run("count 3")},
			},
			byHand(t, p, "./prog count 1; ./prog count 2; ./prog count 3"),
		},
	}
	var tests []suite.Test
	var want []Run
	for _, c := range cases {
		tests, want = append(tests, c.Test), append(want, c.want)
	}
	forEachMode(t, func(t *testing.T, mode Mode) {
		runs, _ := measure(t, newJob(t, p, suiteOf(suite.CTest, tests...), Settings{Mode: mode}))
		wantRuns(t, runs, want...)
		wantDead(t, filepath.Join(dir, "pids"), 1)
	})
	wantRuns(t, []Run{byHand(t, p, Reproduce(p, Settings{}, suite.Test{
		Setup: []suite.Command{script(`"$0" count 1`)}, Command: script(`"$0" count 2`), Cleanup: []suite.Command{script(`"$0" count 3`)},
	}))}, want[len(want)-1])

	t.Run("locks", func(t *testing.T) {
		var tests []suite.Test
		for i := range 12 {
			locks := [][]string{{"a", "b"}, {"b", "a", "a"}, nil}[i%3]
			tests = append(tests, suite.Test{Command: run("claim turn sleep 5 release turn"), Locks: locks, Serial: locks == nil})
		}
		job := newJob(t, p, suiteOf(suite.CTest, tests...), Settings{})
		job.Jobs = 4
		var shards errgroup.Group
		for index := range 2 {
			s := must(Open(t.Context(), job))(t)
			shards.Go(func() error { return s.Run(t.Context(), Shard{Index: index + 1, Of: 2}) })
		}
		check(t, shards.Wait())
		if runs, _ := measure(t, job); slices.ContainsFunc(runs, func(r Run) bool { return r.Failed }) {
			t.Error("cases that share a lock ran at the same time")
		}
	})
}

func counting(n int) []string {
	lines := make([]string, n)
	for i := range lines {
		lines[i] = fmt.Sprint("count ", i)
	}
	return lines
}
