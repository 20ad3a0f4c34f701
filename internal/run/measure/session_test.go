package measure

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"covpipe/internal/suite"
	"covpipe/internal/testenv"
)

func chunksOf(t *testing.T, job Job) []string {
	return must(filepath.Glob(filepath.Join(job.Cache, resultsFolder, "*", "*.chunk")))(t)
}

func missing(t *testing.T, job Job) int { return must(Open(t.Context(), job))(t).Missing(Shard{}) }

func TestOnlyNewTestsRun(t *testing.T) {
	p := actor(t)
	job := newJob(t, p, commandSuite("count 1", "count 2", "count 2"), Settings{})
	first, log := measure(t, job)
	log.want(t, "ran 3 tests, reused 0")

	job.Suite = commandSuite("count 2", "count 3", "count 2", "count 1", "count 2")
	second, log := measure(t, job)
	log.want(t, "ran 2 tests, reused 3")
	wantRuns(t, second, first[1], byHand(t, p, "./prog count 3"), first[1], first[0], first[1])

	for name, change := range map[string]func(*Job){
		"build":   func(j *Job) { j.BuildID = "other" },
		"args":    func(j *Job) { j.Settings.Args = []string{"count", "1"} },
		"env":     func(j *Job) { j.Settings.Env = []string{"A=1"} },
		"dir":     func(j *Job) { j.Settings.Dir = "/" },
		"timeout": func(j *Job) { j.Settings.Timeout = time.Hour },
		"memory":  func(j *Job) { j.Settings.Memory = 1 << 30 },
		"repeat":  func(j *Job) { j.Settings.Repeat = 2 },
		"isolate": func(j *Job) { j.Settings.Isolate = true },
		"aborts":  func(j *Job) { j.Settings.MeasureAborts = true },
	} {
		other := job
		change(&other)
		if missing(t, other) != 5 {
			t.Errorf("results were reused after a change of %s", name)
		}
	}
}

func TestAChangedFileRunsItsTestsAgain(t *testing.T) {
	p := actor(t)
	tests := append(commandTests("read a", "read sub/b", "count 1"), suite.Test{StdinFile: "c"})
	names := []string{"a", "c", "sub/b"}
	for i, name := range names {
		names[i] = filepath.Join(p.Root, name)
		testenv.Write(t, names[i], "old")
	}
	job := newJob(t, p, suiteOf(suite.Commands, tests...), Settings{})
	measure(t, job)
	for i, name := range names {
		testenv.Write(t, name, "new")
		if missing(t, job) != i+1 {
			t.Errorf("a change of %s went unnoticed", name)
		}
	}
}

func TestShardsCombine(t *testing.T) {
	job := newJob(t, actor(t), commandSuite(counting(10)...), Settings{})
	whole := job
	whole.Cache = t.TempDir()
	want, _ := measure(t, whole)

	waiting := must(Open(t.Context(), job))(t)
	elsewhere := newJob(t, actor(t), job.Suite, Settings{})
	moved := filepath.Join(t.TempDir(), "prog")
	check(t, os.Rename(elsewhere.Program.Binaries[0], moved))
	elsewhere.Program.Binaries[0] = moved
	var group errgroup.Group
	for i, j := range []Job{job, job, elsewhere} {
		s, shard := must(Open(t.Context(), j))(t), Shard{Index: i + 1, Of: 3}
		if n := s.Missing(shard); n != 3 && n != 4 {
			t.Errorf("shard %v has %d tests", shard, n)
		}
		group.Go(func() error { return s.Run(t.Context(), shard) })
	}
	check(t, group.Wait())
	check(t, waiting.Refresh())
	if n := waiting.Missing(Shard{}); n != 3 {
		t.Errorf("%d tests are missing after two shards of three", n)
	}
	shell(t, elsewhere.Cache, `cp -R . "$TO"`, "TO="+job.Cache)
	check(t, waiting.Refresh())
	wantRuns(t, collect(t, waiting), want...)
}

func TestForgetAndPrune(t *testing.T) {
	p := actor(t)
	job := newJob(t, p, commandSuite("claim once"), Settings{Dir: commonFolder(t)})
	stale := job
	stale.BuildID, stale.Suite = "stale", commandSuite("count 1")
	measure(t, stale)
	before, _ := measure(t, job)

	s := must(Open(t.Context(), job))(t)
	s.Forget(Shard{})
	check(t, s.Refresh())
	check(t, s.Run(t.Context(), Shard{}))
	after, _ := measure(t, job)
	wantRuns(t, after, byHand(t, p, "./prog claim prog"))
	if after[0].agrees(before[0]) {
		t.Error("the forgotten result came back")
	}
	check(t, s.Prune())
	if left := chunksOf(t, job); len(left) != 1 || missing(t, job) != 0 {
		t.Errorf("pruning left %q", left)
	}
}

func TestDamageIsMended(t *testing.T) {
	job := newJob(t, actor(t), commandSuite("count 1"), Settings{})
	want, _ := measure(t, job)
	chunk := chunksOf(t, job)[0]
	check(t, os.Truncate(chunk, 50))
	got, log := measure(t, job)
	log.want(t, filepath.Base(chunk)+" is damaged")
	wantRuns(t, got, want...)
}

func TestAnInterruptedRunResumes(t *testing.T) {
	p := actor(t)
	forEachMode(t, func(t *testing.T, mode Mode) {
		tests := commandSuite("count 1", "count 2", "daemon pids note pids hang -", "count 3")
		job := newJob(t, p, tests, Settings{Mode: mode, Dir: commonFolder(t)})
		job.Jobs = 1
		pids := filepath.Join(job.Settings.Dir, "pids")
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		finished := make(chan struct{}, job.Suite.Len)
		job.Progress = func(int, int) { finished <- struct{}{} }
		go func() {
			defer cancel()
			_, _ = <-finished, <-finished
			for noted := []byte(nil); len(strings.Fields(string(noted))) < 2 && ctx.Err() == nil; time.Sleep(time.Millisecond) {
				noted, _ = os.ReadFile(pids)
			}
		}()
		if err := must(Open(ctx, job))(t).Run(ctx, Shard{}); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v, want the cancellation", err)
		}
		wantDead(t, pids, 2)
		if n := missing(t, job); n != 2 {
			t.Errorf("%d tests are missing, want the one cut short and the one after it", n)
		}
	})
}
