// Package report compares a reduced suite with the full one, for people and
// for their tools.
package report

import (
	"context"
	"fmt"
	"io"
	"time"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/goal/matrix"
	"covpipe/internal/goal/verify"
	"covpipe/internal/mutant/faults"
	"covpipe/internal/report/lcov"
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
	Selection setcover.Selection
	// Forced says that the pick had to hold certain tests, so its bound is for such picks only.
	Forced bool
	// Times holds each test's run time.
	Times []time.Duration
	// Verification is nil if nothing was run again.
	Verification *verify.Result
	// Faults is nil if no faulty versions were tried.
	Faults *faults.Findings

	Root     string
	Compiler string
	Settings []Setting
	// Warnings add to those of the coverage table.
	Warnings []string
	// Reproduce spells the shell command that runs one test.
	Reproduce func(suite.Test) string
	// Commands run the reduced suite with its framework.
	Commands []string
	// FailUnder is the percentage of the full suite's goals that must be kept.
	FailUnder float64
}

// Setting is one option that a stage ran with.
type Setting struct {
	Stage, Option, Value string
}

// Report is a result, ready to be written in any format.
type Report struct {
	in    Input
	table *coverage.Table
	goals *goalCensus
	code  *codeCensus
	tests *roster
	// score is nil without findings.
	score *faults.Score
	// sources holds the lines of the files that have been quoted.
	sources map[int][]string
}

// New reads the coverage and the suite once each, and keeps what the formats need.
func New(ctx context.Context, in Input) (*Report, error) {
	if n := in.Suite.Len; len(in.Coverage.Class) != n || in.Matrix.Rows.Tests() != n {
		return nil, fmt.Errorf("the suite has %s, its coverage %d and the matrix %d: they come from different runs",
			text.Count(n, "test"), len(in.Coverage.Class), in.Matrix.Rows.Tests())
	}
	r := &Report{in: in, table: in.Coverage.Table, sources: map[int][]string{}}
	var err error
	if r.goals, err = countGoals(ctx, in.Matrix.Rows, in.Selection.Tests); err != nil {
		return nil, err
	}
	if r.code, err = countCode(ctx, in.Coverage, in.Selection.Tests); err != nil {
		return nil, err
	}
	if r.tests, err = callRoll(ctx, in, r.code.outcomes, r.testsToName()); err != nil {
		return nil, err
	}
	if in.Faults != nil {
		r.score = new(in.Faults.Score(in.Selection.Tests))
	}
	return r, nil
}

// testsToName lists the tests that a format may cite, beyond the unmeasured and the failing.
func (r *Report) testsToName() [][]int {
	sample, _ := r.heatSample()
	lists := [][]int{r.in.Selection.Tests, r.code.exampleTests(), sample}
	if r.in.Faults != nil {
		lists = append(lists, r.in.Faults.Unsteady)
	}
	return lists
}

// Text writes results.txt.
func (r *Report) Text(w io.Writer) error { return r.document(textRows).WriteText(w) }

// Markdown writes summary.md, short enough for a comment on a pull request.
func (r *Report) Markdown(w io.Writer) error { return r.document(markdownRows).WriteMarkdown(w) }

// LcovFull writes the full suite's summed counts as an lcov trace file.
func (r *Report) LcovFull(w io.Writer) error {
	return lcov.Write(w, "full", r.in.Root, r.table, r.code.full)
}

// LcovReduced writes the reduced suite's summed counts as an lcov trace file.
func (r *Report) LcovReduced(w io.Writer) error {
	return lcov.Write(w, "reduced", r.in.Root, r.table, r.code.reduced)
}

// Shortfall says why fail-under is missed, or is empty.
func (r *Report) Shortfall() string {
	kept, full := r.goals.kept, r.goals.covered
	if full == 0 || 100*float64(kept)/float64(full) >= r.in.FailUnder {
		return ""
	}
	return fmt.Sprintf("the reduced suite keeps %s of the full suite's coverage (%s of %s), but report.fail-under asks for %v%%; raise k or budget",
		keptPercent(kept, full), comma(kept), text.Count(full, r.goalNoun()), r.in.FailUnder)
}
