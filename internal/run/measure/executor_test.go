package measure

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/run/unmeasured"
	"covpipe/internal/suite"
)

func TestModesAgree(t *testing.T) {
	t.Run("gcc", func(t *testing.T) { testModesAgree(t, actor(t)) })
	t.Run("clang", func(t *testing.T) {
		testModesAgree(t, project(t, "clang-14", `$CC -w -c "$SRC/actor.c"; $CC -pthread actor.o -ldl -o prog`))
	})
}

func testModesAgree(t *testing.T, p *build.Program) {
	job := newJob(t, p, commandSuite(append(counting(100), "raise 11", "_exit 0", "count 1")...), Settings{Mode: Exec})
	want, _ := measure(t, job)
	job.Settings.Mode = Fork
	got, _ := measure(t, job)
	wantRuns(t, got, want...)
	job.Settings.Mode, job.Jobs = Auto, 5
	got, log := measure(t, job)
	wantRuns(t, got, want...)
	log.want(t, "using the fork server")
}

func TestALibraryThatATestOpensIsCounted(t *testing.T) {
	p := project(t, "gcc", `$CC -c "$SRC/actor.c"; $CC -pthread actor.o -ldl -o prog
		$CC -fPIC -c "$SRC/early.c"; $CC -shared -pthread early.o -o plugin.so`)
	runs, _ := measure(t, newJob(t, p, commandSuite("open ./plugin.so"), Settings{Mode: Fork}))
	wantRuns(t, runs, byHand(t, p, "./prog open ./plugin.so"))
}

func TestAutoFallsBack(t *testing.T) {
	const compile = `$CC -pthread -c "$SRC/actor.c"; `
	withLibrary := project(t, "gcc", compile+`$CC -fPIC -c "$SRC/early.c"; $CC -shared -pthread early.o -o libearly.so
		$CC -pthread actor.o -Wl,--no-as-needed ./libearly.so -ldl -o prog`)
	cases := []struct{ name, link, env, reason string }{
		{"script", `$CC -pthread actor.o -ldl -o real; printf '#!/bin/sh\nexec ./real "$@"\n' > prog; chmod +x prog`, "A=", "script"},
		{"thread", "", "EARLY_THREAD=1", "starts threads"},
		{"constructor", "", "EARLY_ARGUMENTS=1", "differ between"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			p, tests := withLibrary, afterSamples+2
			if c.link != "" {
				p, tests = project(t, "gcc", compile+c.link), 2
			}
			job := newJob(t, p, commandSuite(counting(tests)...), Settings{Env: []string{c.env}})
			runs, log := measure(t, job)
			log.want(t, c.reason)
			wantRuns(t, runs[tests-1:], byHand(t, p, c.env+" ./prog "+counting(tests)[tests-1]))
			if c.name != "constructor" {
				job.Settings.Mode = Fork
				wantError(t, failure(t, job), c.reason)
			}
		})
	}

	t.Run("missing library", func(t *testing.T) {
		check(t, os.Remove(filepath.Join(withLibrary.Root, "libearly.so")))
		wantError(t, failure(t, newJob(t, withLibrary, commandSuite("count 1"), Settings{})), "libearly.so")
	})
}

func TestMeasureAborts(t *testing.T) {
	// The reference gets the same objects, and a handler that calls gcov itself.
	p := project(t, cmp.Or(os.Getenv("CXX"), "g++"), `$CC -fPIC -DLIBRARY -c "$SRC/aborts.cc" -o library.o
		$CC -c "$SRC/aborts.cc" -o main.o
		$CC -shared library.o -o libaborts.so; $CC main.o ./libaborts.so -s -o prog
		$PLAIN -x c -c "$SRC/dump.c"; $CC main.o library.o dump.o -o reference`)
	var want []Run
	for _, how := range []string{"abort", "failed-assert", "throw", "normal"} {
		want = append(want, byHand(t, p, "./reference "+how))
	}
	want = append(want, Run{Unmeasured: unmeasured.Signal("SIGSEGV")}, Run{Unmeasured: unmeasured.Aborted})
	tests := commandSuite("abort", "failed-assert", "throw", "normal", "segv", "killed")
	forEachMode(t, func(t *testing.T, mode Mode) {
		runs, _ := measure(t, newJob(t, p, tests, Settings{Mode: mode, MeasureAborts: true}))
		wantRuns(t, runs, want...)
	})

	runs, _ := measure(t, newJob(t, p, commandSuite("abort"), Settings{}))
	wantRuns(t, runs, Run{Unmeasured: unmeasured.Aborted})

	prefix := t.TempDir()
	check(t, Accumulate(t.Context(), p, Settings{MeasureAborts: true}, tests.Form, tests.Tests, prefix, 2, nil))
	wantProfile(t, profileUnder(t, p, prefix), byHand(t, p, "for how in a f t n; do ./reference $how; done"))

	p.Compiler.Family = toolchain.Clang
	wantError(t, failure(t, newJob(t, p, tests, Settings{MeasureAborts: true})), "needs GCC")
}

func TestAWorkerGoesOnAfterAnErrorBeforeItsSamples(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	pool := must(NewPool(ctx, Config{Program: actor(t), Form: suite.Files}))(t)
	defer pool.Close()
	w := must(pool.NewWorker())(t)
	tasks := slices.Repeat([]Task{{Test: suite.Test{File: "gone"}}}, afterSamples)
	wantError(t, w.Run(ctx, tasks, keep(new(Observation))), "cannot read")
	w.Close()
	must(w.RunOne(ctx, Task{}))(t)
}
