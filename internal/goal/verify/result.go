// Package verify runs a pick again, the way that the user will, and lets the toolchain's own gcov judge it.
package verify

import (
	"cmp"
	"fmt"
	"time"

	"covpipe/internal/goal/goalset"
	"covpipe/internal/goal/matrix"
	"covpipe/internal/text"
)

// mostNamed is how many goals or tests a message names.
const mostNamed = 5

// Result is what running the tests again showed.
type Result struct {
	// Gcov names the tool that judged.
	Gcov    string
	Reduced Check
	// Full is set if the whole suite was run again too. Lenient says that it need not reach what was predicted.
	Full    *Check
	Lenient bool
	// Command is the project's own, if that ran the whole suite.
	Command string
	// Corrections are what the runs have shown to be wrong with the matrix.
	Corrections []matrix.Correction
}

// Check compares one set of tests with what the matrix predicts for it.
type Check struct {
	// Tests are those of a pick that ran, in ascending order.
	Tests []int
	// Missing are the predicted goals that were not found. It leaves out those in Excused: the goals of tests that vary,
	// and those that a case reaches only alone, and so not in the full suite either.
	Missing, Excused []uint32
	// Failed names the tests that pass alone, and failed each time in this company.
	Failed []string
	// Lines and Branches are how many gcov found executed, and taken at least once.
	Lines, Branches int
	// Unforeseen are the goals that were found although, by the matrix, no test of the suite ever reaches them.
	Unforeseen []uint32
	// Time is how long the tests took. It is zero in the results of older releases.
	Time time.Duration
}

// Passed reports whether every predicted goal was found, by tests that passed as they did before.
func (r *Result) Passed() bool {
	return len(r.Reduced.Missing)+len(r.Reduced.Failed)+len(r.FullMissing()) == 0
}

// FullMissing lists the goals that the whole suite had to reach, and did not.
func (r *Result) FullMissing() []uint32 {
	if r.Full == nil || r.Lenient {
		return nil
	}
	return r.Full.Missing
}

// OnlyFull lists the goals that the whole suite reached, but no test alone, nor the pick.
func (r *Result) OnlyFull() []uint32 { return goalset.Without(r.Unforeseen(), r.Reduced.Unforeseen) }

// Unforeseen lists the goals that the largest check found against the matrix.
func (r *Result) Unforeseen() []uint32 { return cmp.Or(r.Full, &r.Reduced).Unforeseen }

// Failure says what is wrong, for a verification that did not pass.
func (r *Result) Failure(goals goalset.List) string {
	if failed := r.Reduced.Failed; len(failed) > 0 {
		return fmt.Sprintf("run again, the reduced suite failed in %s that had passed: %s",
			text.Count(len(failed), "test"), text.Printable(text.Some(failed, mostNamed)))
	}
	which, missing := "reduced", r.Reduced.Missing
	if len(missing) == 0 {
		which, missing = "full", r.Full.Missing
	}
	return fmt.Sprintf("run again, the %s suite missed %s: %s",
		which, text.Count(len(missing), "predicted goal"), text.Printable(text.Some(goals.Spell(missing), mostNamed)))
}
