package engine

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"covpipe/internal/pathname"
	"covpipe/internal/testenv"
	"covpipe/internal/warning"
	"covpipe/stage"
)

func TestOnlyWhatChangedRunsAgain(t *testing.T) {
	c := newChain(t, "a", "b", "c")
	c.expect("a", "b", "c")
	c.expect()
	c.stages["b"].Level = 2
	c.expect("b")
	c.expectLog("level: unset → 2")

	c.stages["a"].Level = 1
	c.stages["a"].do = func(*stage.Context, string) (string, error) { return "other", nil }
	c.expect("a", "b", "c")
	c.expectWith(Options{Force: true}, "a", "b", "c")
}

func TestFailedOrInterruptedWorkKeepsTheOldResult(t *testing.T) {
	c := newChain(t, "a", "b")
	c.expect("a", "b")
	broken := errors.New("broken")
	c.stages["a"].do = func(*stage.Context, string) (string, error) { return "half", broken }
	if err := c.run(t.Context(), Options{Force: true}); !errors.Is(err, broken) {
		t.Fatalf("got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	c.stages["a"].do = func(*stage.Context, string) (string, error) {
		cancel()
		return "half", nil
	}
	if err := c.run(ctx, Options{Force: true}); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	c.expect()
}

func TestAStepThatAsksAboutThePipelineDependsOnTheAnswer(t *testing.T) {
	c := newChain(t, "a", "b", "report")
	var about stage.About
	c.set("report", func(ctx *stage.Context) { about = ctx.About() })
	c.expect("a", "b", "report")

	c.stages["a"].Level = 3
	c.expect("a", "report")
	if diff := cmp.Diff([]stage.Setting{{Stage: "a", Option: "level", Value: "3"}}, about.Settings); diff != "" {
		t.Error(diff)
	}
	c.stages["a"].Export = true
	c.expect("a")
	c.pipeline.Name = "another"
	c.expect("report")
}

func TestWarningsStayWithTheirResult(t *testing.T) {
	c := newChain(t, "a", "b", "report")
	var reported []string
	c.set("report", func(ctx *stage.Context) { reported = ctx.About().Warnings })
	c.set("a", func(ctx *stage.Context) {
		if c.stages["a"].Export {
			warning.Addf(ctx, "a plugin has no counters")
		}
	})
	c.expect("a", "b", "report")
	c.stages["a"].Export = true
	c.expect("a", "report")
	if !slices.Equal(reported, []string{"a plugin has no counters"}) {
		t.Errorf("the report got %q", reported)
	}
	c.expect()
	c.expectLog("a plugin has no counters")
}

func TestWatchedFilesAndFolders(t *testing.T) {
	c := newChain(t, "a")
	c.set("a", func(ctx *stage.Context) { ctx.Watch(ctx.Root) })
	c.expect("a")
	// The first run made the workdir in the watched folder, before the step began.
	c.expect()
	testenv.Write(t, c.path("data/deep/x"), "1")
	c.expect("a")
	testenv.Write(t, c.path("data/deep/x"), "1")
	c.expect()
	testenv.Write(t, c.path("data/deep/x"), "2")
	c.expect("a")
}

func TestWatchedVariables(t *testing.T) {
	c := newChain(t, "a")
	c.set("a", func(ctx *stage.Context) { ctx.WatchVariables("COVPIPE_TEST_LEVEL") })
	c.expect("a")
	t.Setenv("COVPIPE_TEST_LEVEL", "")
	c.expect("a")
	c.expectLog("$COVPIPE_TEST_LEVEL changed")
	t.Setenv("COVPIPE_TEST_OTHER", "1")
	c.expect()
}

func TestAFileThatIsEditedAndRestoredLeavesTheResultStale(t *testing.T) {
	for _, watched := range []string{"data", "data/x"} {
		c := newChain(t, "a")
		path, past := c.path("data/x"), time.Now().Add(-time.Hour)
		testenv.Write(t, path, "1")
		c.set("a", func(ctx *stage.Context) {
			ctx.Watch(ctx.Abs(watched))
			time.Sleep(20 * time.Millisecond) // file times advance in steps of some milliseconds
			testenv.Write(t, path, "2")
			testenv.Write(t, path, "1")
			if err := os.Chtimes(path, past, past); err != nil {
				t.Error(err)
			}
		})
		c.expect("a")
		c.set("a", func(ctx *stage.Context) { ctx.Watch(ctx.Abs(watched)) })
		c.expect("a")
		c.expect()
	}
}

func TestWorkThatAlwaysRunsIsJudgedByWhatItMade(t *testing.T) {
	c := newChain(t, "build", "test")
	identity := "first"
	c.stages["build"].work.Always = true
	c.stages["build"].do = func(ctx *stage.Context, _ string) (string, error) {
		ctx.Identity = identity
		return ctx.Dir, nil
	}
	c.expect("build", "test")
	c.expect("build")
	if strings.Contains(c.log.String(), "done") {
		t.Errorf("an unchanged build is not logged as fresh:\n%s", &c.log)
	}
	if states := Status(t.Context(), &c.pipeline); len(states[0].Stale)+len(states[1].Stale) > 0 {
		t.Errorf("the status is %v", states)
	}
	c.stages["build"].Level = 1
	c.expect("build")
	identity = "second"
	c.expectWith(Options{Selection: Selection{From: "test"}})
	c.expect("build", "test")
}

func TestAProvisionalResultServesOneRun(t *testing.T) {
	c := newChain(t, "a", "b")
	c.set("a", func(ctx *stage.Context) { ctx.Provisional = "1 test timed out" })
	c.expect("a", "b")
	c.set("a", func(*stage.Context) {})
	c.expect("a")
	c.expectLog("stale: 1 test timed out")
	c.expect()
}

func TestADisputedResultIsMadeAgain(t *testing.T) {
	c := newChain(t, "measure", "pick", "verify")
	careful := "right"
	c.stages["measure"].do = func(ctx *stage.Context, _ string) (string, error) {
		if ctx.Disputed == "it differs" {
			return careful, nil
		}
		return "wrong", nil
	}
	c.stages["verify"].do = func(ctx *stage.Context, input string) (string, error) {
		if input != "right" {
			ctx.Rejection, ctx.Disputes = "a goal is missing", map[string]string{"measure": "it differs"}
		}
		return input, nil
	}
	c.expectWith(Options{Selection: Selection{Until: "pick"}}, "measure", "pick")
	if err := c.run(t.Context(), Options{Selection: Selection{From: "pick"}}); !errors.As(err, new(RejectedError)) {
		t.Fatalf("with the maker left out, got %v", err)
	}
	c.expect("measure", "pick", "verify")
	c.expect()

	careful = "still wrong"
	err := c.run(t.Context(), Options{Force: true})
	if !errors.As(err, new(RejectedError)) || len(c.calls) != 6 {
		t.Errorf("a dispute that lasts gave %v after %v", err, c.calls)
	}
}

func TestAFreshResultIsPublishedAndConcludedAgain(t *testing.T) {
	c := newChain(t, "a", "b")
	c.stages["b"].do = func(ctx *stage.Context, input string) (string, error) {
		ctx.Summary.WriteString("summary")
		ctx.Rejection = "too few"
		return input, ctx.Publish("sub/file", 0o666, writeText("content"))
	}
	for range 2 {
		err := c.run(t.Context(), Options{})
		content, _ := os.ReadFile(c.path("out/sub/file"))
		if !errors.As(err, new(RejectedError)) || c.stdout.String() != "summary" || string(content) != "content" {
			t.Fatalf("got %v, the summary %q and the file %q", err, &c.stdout, content)
		}
		if err := os.Remove(c.path("out/sub/file")); err != nil {
			t.Fatal(err)
		}
	}
	if len(c.calls) > 0 {
		t.Errorf("%v ran again", c.calls)
	}
}

func TestShardsGoToTheChosenStage(t *testing.T) {
	c := newChain(t, "build", "test", "mutate", "report")
	for _, name := range []string{"test", "mutate"} {
		c.stages[name].work.RunShard = func(*stage.Context, stage.Shard) error {
			c.calls = append(c.calls, "slice of "+name)
			return nil
		}
	}
	shard := stage.Shard{Index: 1, Of: 2}
	c.expectWith(Options{Shard: shard}, "build", "slice of test")
	c.expectWith(Options{Shard: shard, Selection: Selection{Until: "mutate"}}, "test", "slice of mutate")
	c.expectWith(Options{Shard: shard, Selection: Selection{Only: []string{"mutate"}}}, "slice of mutate")
	if pathname.IsFile(newStore(c.pipeline.Workdir).manifest("mutate")) {
		t.Error("a slice made a result")
	}
}

func TestAShardLeavesTheBuildOfRunningShardsAlone(t *testing.T) {
	c := newChain(t, "build", "test")
	c.stages["build"].work.Always = true
	c.stages["test"].work.RunShard = func(_ *stage.Context, shard stage.Shard) error {
		if shard.Index == 1 {
			c.expectWith(Options{Shard: stage.Shard{Index: 2, Of: 3}})
		}
		return nil
	}
	c.expectWith(Options{Shard: stage.Shard{Index: 1, Of: 3}})
	c.expectWith(Options{Shard: stage.Shard{Index: 3, Of: 3}}, "build")
}

func TestTheSummarySaysWhatComesFromTheCache(t *testing.T) {
	c := newChain(t, "measure", "report")
	c.set("report", func(ctx *stage.Context) { ctx.Summary.WriteString("summary\n") })
	expectSummary := func(want string, calls ...string) {
		t.Helper()
		c.expectWith(Options{Terminal: true, Command: "covpipe run"}, calls...)
		if got := strings.Join(strings.Fields(c.stdout.String()), " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	const mend = " `covpipe run --force` makes all of it anew."
	expectSummary("summary", "measure", "report")
	expectSummary("summary This result comes from the cache, and no test ran again." + mend)
	c.stages["report"].Level = 1
	expectSummary("summary Part of this result comes from the cache: measure."+mend, "report")

	c.expect()
	c.expectLog("This result comes from the cache")
}
