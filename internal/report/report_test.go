package report

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"math/bits"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/bits-and-blooms/bitset"
	"github.com/google/go-cmp/cmp"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/goal/goalset"
	"covpipe/internal/goal/verify"
	"covpipe/internal/mutant/faults"
	"covpipe/internal/run/unmeasured"
	"covpipe/internal/setcover"
	"covpipe/internal/testenv"
)

// troubled adds all that can go wrong to the small run.
func troubled(t testing.TB) Input {
	in := small(t)
	in.Name, in.Warnings, in.FailUnder = awkward, []string{awkward}, 80
	in.Commands = []string{"./tests --gtest_flagfile=out/reduced.txt"}
	in.Settings = []Setting{{"load-tests", "lines", awkward}}
	in.Matrix.Unstable = []uint32{3}
	in.Verification = &verify.Result{Gcov: "gcov 12", Reduced: verify.Check{Missing: []uint32{4}, Lines: 4, Branches: 2}}
	in.Faults = &faults.Findings{
		Faults: []faults.Fault{
			{Name: "v1", FoundBy: bitset.New(5).Set(0)}, {Name: "v2", FoundBy: bitset.New(5).Set(1)}, {Name: "v3", FoundBy: bitset.New(5)},
		},
		Broken: []faults.Broken{{Name: "v4", Message: "In function main:\np.cpp:1: error: no\n"}}, Unsteady: []int{3},
	}
	return in
}

func TestTextTellsEverything(t *testing.T) {
	in := troubled(t)
	in.Verification = nil
	wantPhrases(t, written(t, build(t, in).Text),
		"1 of 5 tests keeps 75.00% of the full suite's coverage: 3 of 4 branches.",
		"Lines executed 4/5 80.00% 4/5 80.00%", "Branches taken at least once 4/7 57.14% 3/7 42.86%",
		"Without throw branches 4/6 66.67% 3/6 50.00%",
		"Faults found 2/3 66.67% 1/3 33.33%", "Run time 10.0 ms 2.0 ms",
		"Below fail-under",
		"1 +3 t.txt:3 </script>", "Branches lost by the reduction (1)", "p.cpp:2 1 branch 1 in sign<int> template",
		"Branches that no test took (2)", "p.cpp:5 2 if (sign(read()) > 0) main", "Throw branches that no test took (1)",
		"Unmeasured tests: SIGFPE (2)", "To reproduce each, in the pipeline file's folder: ./p 100 0 ./p 1 0", "3 t.txt:5 100 0",
		"1 failing case: -4 2.", "Unstable branches (1)", "v4 p.cpp:1: error: no",
		"1 fault lost: only the full suite finds v2. The chosen order has an APFD of 0.2500",
		"4 t.txt:6 7 7", "./tests --gtest_flagfile=out/reduced.txt", "g++ 12", "every file but system headers", "not fault detection")
}

func TestGcovFiguresShowUnderTheOtherRule(t *testing.T) {
	r := build(t, reduced(t, small(t), 1, goalset.Taken100))
	wantPhrases(t, written(t, r.summary), "Goals (taken-100) 3/7 42.86% 2/7 28.57%",
		"Branches taken at least once 4/7 57.14% 3/7 42.86%", "Not verified")
}

func TestSummaryShowsThePickAndItsFiles(t *testing.T) {
	in := small(t)
	in.Verification = &verify.Result{
		Gcov: "gcov 12", Reduced: verify.Check{Lines: 4, Branches: 3}, Full: &verify.Check{Lines: 5, Branches: 4},
	}
	wantPhrases(t, written(t, build(t, in).summary), "Test Gain Source Input 1 +3 t.txt:3",
		"Written to /project/out", "results.json the results",
		"gcov 12 counted 4 lines executed and 3 branches taken; for the full suite, 5 lines executed and 4 branches taken.")
}

func TestWordsFollowTheCriterion(t *testing.T) {
	for criterion, phrases := range map[goalset.Name][]string{
		goalset.Line:        {"all lines that", "Lines that no test executed (1)", "Where Code p.cpp:8 never();"},
		goalset.Function:    {"all functions that the full suite reaches (3).", "number of functions that it adds"},
		goalset.BranchCount: {"3 of 4 goals.", "Goals (branch-count) 4/56", "branch 1 in sign<int>, count 3"},
	} {
		wantPhrases(t, written(t, build(t, reduced(t, small(t), 1, criterion)).Text), phrases...)
	}
}

func TestOptimalOnlyWithAProof(t *testing.T) {
	for want, change := range map[string]func(*Input){
		"Proven optimal: no single test covers more than 3 branches.": func(*Input) {},
		"Proven optimal: given the tests in keep, no single":          func(in *Input) { in.Selection.Required = 1 },
		"given the 2 tests in trouble that the pick must hold and the times that were measured, no single": func(in *Input) {
			in.Selection.Held, in.Selection.Unit = 2, setcover.UnitSeconds
		},
		"No proof: the bound": func(in *Input) { in.Verification = &verify.Result{Reduced: verify.Check{Missing: []uint32{0}}} },
		"At most 1 branch from the best: no pick of up to 2 tests covers more than 4 branches. Use optimal-reduce": func(in *Input) {
			in.Selection.Optimal, in.Selection.Bound, in.Selection.K = false, 4, 2
		},
		"At most 2 bytes from the best: keeping all branches takes at least 7 bytes; " +
			"this pick takes 9 bytes. The search stopped": func(in *Input) {
			s := &in.Selection
			s.Objective, s.Unit, s.Optimal, s.TimedOut, s.Bound, s.Cost = setcover.MinCost, setcover.UnitBytes, false, true, 7, 9
		},
	} {
		in := small(t)
		change(&in)
		wantPhrases(t, written(t, build(t, in).summary), want)
	}
}

func TestVerifiedSaysWhatWasNotRun(t *testing.T) {
	in := small(t)
	in.Selection.Tests, in.Selection.Gains = []int{0, 2, 4}, []int{3, 0, 0}
	in.Verification = &verify.Result{Gcov: "gcov 12"}
	wantPhrases(t, written(t, build(t, in).summary), "It was run without 2 unmeasured tests.", "the pick holds them")
}

func TestASlowPickIsExplained(t *testing.T) {
	in := reduced(t, small(t), 0, goalset.Branch)
	if got := written(t, build(t, in).summary); strings.Contains(got, "did not shrink") {
		t.Errorf("2 of 5 tests, with 40%% of the time:\n%s", got)
	}
	in.Times = []time.Duration{time.Second, 6 * time.Second, time.Second, time.Second, time.Second}
	wantPhrases(t, written(t, build(t, in).Text), "The pick takes 70% of the suite's time.", "here 1 test, with 86% of the pick's time",
		"It alone covers 2 6.0 s 86% -4 2 1 branch: p.cpp:2 1 1.0 s 14% </script>", "nothing")

	// The times of real runs take the place of the sums.
	in.Selection.Unit, in.Selection.Optimal, in.Selection.Cost, in.Selection.OwnCosts = setcover.UnitSeconds, true, 2.5e6, []int64{5e5, 5e5}
	in.Verification = &verify.Result{Reduced: verify.Check{Time: 3 * time.Second}, Full: &verify.Check{Time: 4 * time.Second}}
	wantPhrases(t, written(t, build(t, in).Text), "Run time 4.0 s 3.0 s", "Optimal to within about 500 ms:",
		"75% of the suite's time. Starting the runner and the programs takes about 67% of that.")
}

func TestAFailedVerificationComesFirstAndClaimsNothing(t *testing.T) {
	in := troubled(t)
	in.Selection.Covered, in.Selection.Tests, in.Selection.Gains = 4, []int{0, 1}, []int{3, 1}
	got := written(t, build(t, in).summary)
	wantPhrases(t, got, "missed 1 predicted goal: p.cpp:5 branch 0 in main. Set repeat.")
	if !strings.HasPrefix(got, "The verification failed") || strings.Contains(got, "%") || strings.Contains(got, "kept") {
		t.Errorf("got:\n%s", got)
	}
	_, top, _ := strings.Cut(written(t, build(t, in).HTML), `<section id="result">`)
	if top, _, _ = strings.Cut(top, "</section>"); strings.Contains(top, "%") || strings.Contains(top, "kept") {
		t.Errorf("got:\n%s", top)
	}
}

func TestAHeldTestGetsItsTrueReason(t *testing.T) {
	in := small(t)
	in.Selection.Tests, in.Selection.Gains, in.Selection.Held = []int{0, 1, 2}, []int{3, 1, 0}, 2
	wantPhrases(t, written(t, build(t, in).summary), "-4 2 it fails", "100 0 it crashes (SIGFPE)")
	wantPhrases(t, written(t, build(t, in).HTML), "Chosen because it crashes (SIGFPE).")
}

func TestEveryTestThatMattersIsNamed(t *testing.T) {
	in := generated(t, 1000, 2, 1, 40, 1)
	in.Selection.Unit = setcover.UnitBytes
	size := 0
	for test := range in.Suite.Tests {
		size += len(test.Name)
	}
	wantPhrases(t, written(t, build(t, in).summary), "Input size "+comma(size)+" bytes")

	last := inputOf(t, in.Coverage.Table,
		[]coverage.Measurement{{Runs: []coverage.Counts{{Branches: hits(0)}}}, {Unmeasured: unmeasured.Timeout}},
		[]uint32{0, 1, 0, 0, 1}, strconv.Itoa, 1)
	wantPhrases(t, written(t, build(t, last).Text), "Unmeasured tests: timeout (2)", "5 t.txt:7 4", "Raise the timeout. To reproduce")
}

func TestSummaryFitsATerminal(t *testing.T) {
	for _, in := range []Input{troubled(t), generated(t, 20_000, 4, 1, 120_000, 2)} {
		for line := range strings.Lines(written(t, build(t, in).summary)) {
			if utf8.RuneCountInString(line) > len("\n")+80 {
				t.Errorf("too wide: %s", line)
			}
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	r := build(t, troubled(t))
	for _, write := range []func(io.Writer) error{r.summary, r.Text, r.Markdown, r.JSON, r.HTML} {
		got := written(t, write)
		spelled := strings.Contains(got, `\x1b[31m\xff`) || strings.Contains(got, `\\x1b[31m\\xff`)
		if !spelled || !utf8.ValidString(got) || strings.Contains(got, "\x1b") {
			t.Errorf("control codes and stray bytes are not spelled out:\n%.2000s", got)
		}
	}
	wantPhrases(t, written(t, r.Markdown),
		"| 1 | +3 | `t.txt:3` | ``</script><b id=injected>\\|`a`\\x1b[31m\\xff`` |", `reduction: \</script\>\<b id=injected\>\|`)
}

func TestLongListsSayWhatIsLeftOut(t *testing.T) {
	r := build(t, generated(t, 40, 40, 1, 2000, 20))
	wantPhrases(t, written(t, r.Markdown), "Chosen tests (20)", "… and 5 more, left out here.")
}

func wantJSON(t *testing.T, got, want string) {
	t.Helper()
	var have, wanted map[string]any
	check(t, json.Unmarshal([]byte(got), &have))
	check(t, json.Unmarshal([]byte(want), &wanted))
	for key, value := range wanted {
		if found, ok := have[key]; !ok || !cmp.Equal(found, value) {
			t.Errorf("%s is %v, want %v", key, found, value)
		}
	}
}

func TestJSON(t *testing.T) {
	in := small(t)
	got := written(t, build(t, in).JSON)
	wantJSON(t, got, `{"version": 1, "criterion": "branch", "rule": "taken", "goals": 7, "objective": "max-coverage", "cost_unit": "tests",
		"full": {"tests": 5, "covered": 4, "lines": {"covered": 4, "total": 5}, "branches": {"covered": 4, "total": 7},
			"branches_without_throws": {"covered": 4, "total": 6}, "functions": {"covered": 3, "total": 3}},
		"optimal": true, "bound": 3, "verified": null, "warnings": [], "lost": ["p.cpp:2 branch 1 in sign<int>"],
		"untaken": ["p.cpp:2 branch 1 in sign<long>", "p.cpp:5 branch 1 (throw) in main", "p.cpp:5 branch 2 in main"],
		"unmeasured": [{"number": 3, "name": "100 0", "source": "t.txt:5", "reason": "SIGFPE"},
			{"number": 5, "name": "1 0", "source": "t.txt:7", "reason": "SIGFPE"}]}`)
	in.Times[0] = time.Hour
	if strings.Contains(got, `"faults"`) || got != written(t, build(t, in).JSON) {
		t.Errorf("it has faults without findings, or depends on run times:\n%s", got)
	}
	wantJSON(t, written(t, build(t, troubled(t)).JSON), `{"verified": false, "faults": {"total": 3, "full": 2, "reduced": 1,
		"lost": ["v2"], "apfd": 0.25, "broken": ["v4"], "unsteady": [{"number": 4, "name": "7 7", "source": "t.txt:6"}]}}`)
}

func TestCostsAreInTheirUnit(t *testing.T) {
	s := setcover.Selection{Unit: setcover.UnitSeconds, Pick: setcover.Pick{
		Tests: []int{0, 1}, Gains: []int{3, 1}, Covered: 4, Cost: 1_500_000, Objective: setcover.MinCost, Bound: 1_250_000,
	}}
	write := func(w io.Writer) error { return MatrixJSON(w, small(t).Matrix.Rows, nil, s) }
	wantJSON(t, written(t, write), `{"reduced": {"tests": 2, "covered": 4, "cost": 1.5}, "bound": 1.25, "verified": null, "unmeasured": [],
		"selected": [{"number": 1, "name": "1", "gain": 3}, {"number": 2, "name": "2", "gain": 1}]}`)
	wantPhrases(t, Proof(s), "at most 250 ms from the best")
	s.Objective, s.Bound = setcover.MaxCoverage, 6
	wantJSON(t, written(t, write), `{"bound": 6}`)
	wantPhrases(t, Proof(s), "at most 2 goals from the best")
}

func TestShortfall(t *testing.T) {
	for limit, missed := range map[float64]bool{0: false, 75: false, 75.001: true, 100: true} {
		in := small(t)
		in.FailUnder = limit
		if got := build(t, in).Shortfall(); (got != "") != missed {
			t.Errorf("75%% against fail-under %v: %q", limit, got)
		}
	}
	wantPhrases(t, keptPercent(99_999, 100_000), "99.99%")
}

func TestNewRefuses(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	in := small(t)
	if _, err := New(ctx, in); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
	in.Suite.Len++
	if _, err := New(t.Context(), in); err == nil {
		t.Error("a suite from another run was accepted")
	}
}

func TestCurveEqualsBruteForce(t *testing.T) {
	const tests = 10
	r := build(t, generated(t, tests, 7, 1, 40, 2))
	var sums, picks [tests + 1]float64
	var best [tests + 1]int
	for subset := range uint(1 << tests) {
		covered := r.in.Matrix.Union(func(yield func(int) bool) {
			for test := range tests {
				if subset>>test&1 == 1 && !yield(test) {
					return
				}
			}
		})
		sums[bits.OnesCount(subset)] += float64(len(covered))
		picks[bits.OnesCount(subset)]++
		best[bits.OnesCount(subset)] = max(best[bits.OnesCount(subset)], len(covered))
	}
	curve := r.curve()
	for _, p := range curve.Points {
		if want := sums[p.Tests] / picks[p.Tests]; math.Abs(*p.Random-want) > 1e-9 {
			t.Errorf("%d random tests cover %v, want %v", p.Tests, *p.Random, want)
		}
		if p.Covered != best[p.Tests] || !p.Best {
			t.Errorf("got %+v, but the best %d tests cover %d", p, p.Tests, best[p.Tests])
		}
	}
	if last := curve.Last(); last.Tests <= 2 || last.Covered != r.in.Matrix.Rows.Covered() {
		t.Errorf("the curve ends at %+v, short of full coverage", last)
	}
}

func TestTheSummarySaysWhereATracefileDiffers(t *testing.T) {
	table := small(t).Coverage.Table
	leftEarly := []coverage.Measurement{{Runs: []coverage.Counts{{Branches: hits(0), Lines: hits(0, 2)}}}}
	r := build(t, inputOf(t, table, leftEarly, []uint32{0}, strconv.Itoa, 1))
	files := r.Files([]string{"lcov"})
	wantPhrases(t, written(t, files[0].Write), "DA:2,3", "DA:5,0", "BRDA:5,0,0,-")
	summary := written(t, func(w io.Writer) error { return r.Summary(w, "out", files) })
	wantPhrases(t, summary, "1 such line in full.info and 1 in reduced.info")
}

func TestGenhtmlAgrees(t *testing.T) {
	genhtml, in := testenv.Tool(t, "genhtml"), small(t)
	in.Root = testenv.Files(t, map[string]string{"p.cpp": smallSource})
	r := build(t, in)
	files := r.Files([]string{"lcov"})
	wantPhrases(t, written(t, files[0].Write), "DA:5,9", "BRDA:2,1,0,6", "FNDA:9,main")
	for branches, write := range map[string]func(io.Writer) error{"4 of 7 branches": files[0].Write, "3 of 7 branches": files[1].Write} {
		info := filepath.Join(in.Root, "suite.info")
		testenv.Write(t, info, written(t, write))
		out, err := exec.CommandContext(t.Context(), genhtml, "--branch-coverage", "-o", t.TempDir(), info).CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		wantPhrases(t, string(out), "4 of 5 lines", "3 of 3 functions", branches)
	}
}

func BenchmarkReport(b *testing.B) {
	for name, size := range map[string][4]int{
		"100k-tests": {100_000, 100_000, 1, 60}, "1M-tests": {1_000_000, 20_000, 1, 60}, "100k-branches": {1000, 1000, 50, 100_000},
	} {
		b.Run(name, func(b *testing.B) {
			in := generated(b, size[0], size[1], size[2], size[3], 5)
			b.ReportAllocs()
			for b.Loop() {
				r := build(b, in)
				check(b, errors.Join(r.summary(io.Discard), r.Text(io.Discard), r.JSON(io.Discard), r.HTML(io.Discard)))
			}
		})
	}
}
