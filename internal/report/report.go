// Package report compares a reduced suite with the full one, for people and
// for their tools.
package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/goal/goalset"
	"covpipe/internal/goal/matrix"
	"covpipe/internal/goal/verify"
	"covpipe/internal/lists"
	"covpipe/internal/mutant"
	"covpipe/internal/mutant/faults"
	"covpipe/internal/run/unmeasured"
	"covpipe/internal/setcover"
	"covpipe/internal/suite"
	"covpipe/internal/text"
)

// Input is everything that a run found out.
type Input struct {
	Name      string
	Suite     suite.Suite
	Coverage  coverage.Suite
	Matrix    *matrix.Matrix
	Goals     goalset.List
	Selection setcover.Selection
	// Times holds each test's run time.
	Times []time.Duration
	// Verification is nil if nothing was run again.
	Verification *verify.Result
	// Faults is nil if no faulty versions were tried.
	Faults *faults.Findings
	// Mutants is nil if none were made.
	Mutants *mutant.Result

	Root     string
	Compiler string
	Settings []Setting
	Warnings []string
	// Reproduce spells the shell command that runs one test.
	Reproduce func(suite.Test) string
	// Commands run the reduced suite with its framework.
	Commands []string
	// FailUnder is the percentage of the full suite's goals that must be kept.
	FailUnder float64
	// MutantsUnder is the percentage of the decided mutants that the full suite must kill.
	MutantsUnder float64
	Advice       Advice
}

// Advice holds the sentences that name options, which only the caller knows. Each says what to do about one finding.
type Advice struct {
	NotVerified, FailedVerification string
	// Shortfall and FewKills are formats, in which %v stands for FailUnder and MutantsUnder.
	Shortfall, FewKills string
	// Split is for slow tests that nobody has tried to divide.
	Split string
	// NotOptimal is for a pick that no search has tried to improve, and TimedOut for a search that was cut short.
	NotOptimal, TimedOut string
	// Required names the tests that every pick had to hold.
	Required                                             string
	LostFaults, Undecided, ThrowBranches, KeepUnmeasured string
	// SideLosses is for lost code that was no goal, and CostByTime for a slow pick that was not chosen by its time.
	SideLosses, CostByTime string
	// Additions says where to find the tests that a given pick lacks.
	Additions string
	// Unmeasured goes by the reason why a test is unmeasured.
	Unmeasured map[unmeasured.Reason]string
}

// Setting is one option that a stage ran with.
type Setting struct {
	Stage, Option, Value string
}

// Report is a result, ready to be written in any format.
type Report struct {
	in    Input
	table *coverage.Table
	goals *goalStats
	code  *codeStats
	tests *namedTests
	// bestBySize holds the best coverage that is known for each number of tests.
	bestBySize []bestCoverage
	// These scores are nil without faulty versions, and without mutants.
	faults  *faults.Score
	mutants *mutant.Score
	// varying lists the tests that did not do the same in every run.
	varying []int
	// sources holds the lines of the files that have been quoted.
	sources map[string][]string
}

// New reads the coverage and the suite once each, and keeps what the formats need.
func New(ctx context.Context, in Input) (*Report, error) {
	if n := in.Suite.Len; len(in.Coverage.Class) != n || in.Matrix.Rows.Tests() != n {
		return nil, fmt.Errorf("the suite has %s, its coverage %d and the matrix %d: they come from different runs",
			text.Count(n, "test"), len(in.Coverage.Class), in.Matrix.Rows.Tests())
	}
	r := &Report{in: in, table: in.Coverage.Table, sources: map[string][]string{}}
	r.varying = lists.Members[int](in.Matrix.Varying)
	for _, c := range cmp.Or(in.Verification, &verify.Result{}).Corrections {
		if c.Varies {
			r.varying = lists.SortedSet(append(r.varying, c.Test))
		}
	}
	var err error
	r.goals, err = countGoals(ctx, in.Matrix.Rows, in.Selection.Tests)
	if err != nil {
		return nil, err
	}
	r.bestBySize, err = r.findBestCoverage(ctx)
	if err != nil {
		return nil, err
	}
	r.in.Selection = r.tightened()
	r.code, err = countCode(ctx, in.Coverage, in.Suite.Form, in.Selection.Tests)
	if err != nil {
		return nil, err
	}
	r.tests, err = nameTests(ctx, in, r.code.outcomes, r.testsToName())
	if err != nil {
		return nil, err
	}
	if in.Faults != nil {
		r.faults = new(in.Faults.Score(in.Selection.Tests))
	}
	if in.Mutants != nil {
		r.mutants = new(in.Mutants.Score(in.Selection.Tests))
	}
	return r, nil
}

// testsToName lists the tests that a format may cite, beyond the unmeasured and the failing.
func (r *Report) testsToName() []int {
	sample, _ := r.heatSample()
	unsteady := cmp.Or(r.in.Faults, &faults.Findings{}).Unsteady
	return slices.Concat(r.in.Selection.Tests, r.code.exampleTests(), sample, r.killers(), r.in.Selection.Additions.Tests, unsteady,
		r.varying, r.partial())
}

// Shortfall says which of the thresholds are missed, or is empty.
func (r *Report) Shortfall() string {
	return strings.TrimSpace(r.coverageShortfall() + "\n" + r.killShortfall())
}

func (r *Report) killShortfall() string {
	s := r.mutants
	if s == nil || 100*float64(s.Full) >= r.in.MutantsUnder*float64(s.Decided()) {
		return ""
	}
	return fmt.Sprintf("the full suite kills %s of the decided mutants (%s of %s), %s",
		keptPercent(s.Full, s.Decided()), comma(s.Full), comma(s.Decided()), fmt.Sprintf(r.in.Advice.FewKills, r.in.MutantsUnder))
}

func (r *Report) coverageShortfall() string {
	kept, full := r.goals.kept, r.goals.covered
	if full == 0 || 100*float64(kept)/float64(full) >= r.in.FailUnder {
		return ""
	}
	shortfall := fmt.Sprintf("the reduced suite keeps %s of the full suite's coverage (%s of %s), %s",
		keptPercent(kept, full), comma(kept), text.Count(full, r.goalNoun()), fmt.Sprintf(r.in.Advice.Shortfall, r.in.FailUnder))
	if added := r.in.Selection.Additions.Tests; len(added) > 0 {
		shortfall += fmt.Sprintf(". It loses %s. To keep all, add %s: %s",
			some(r.goals.lost(), r.describeGoal), text.Count(len(added), "test"), some(r.tests.refs(added), testRef.label))
	}
	return shortfall
}
