// Package verify runs a pick again and lets the toolchain's own gcov judge it.
package verify

import (
	"cmp"
	"fmt"

	"covpipe/internal/goal/goalset"
	"covpipe/internal/text"
)

// mostNamed is how many goals or tests a message names.
const mostNamed = 5

// Result is what running the tests again showed.
type Result struct {
	// Gcov names the tool that judged.
	Gcov    string
	Reduced Check
	// Full is set if the whole suite was run again too.
	Full *Check
}

// Check compares one set of tests with what the matrix predicts for it.
type Check struct {
	// Missing are the predicted goals that were not found.
	Missing []uint32
	// Lines and Branches are how many gcov found executed, and taken at least once.
	Lines, Branches int
	// Unforeseen are the goals that were found although, by the matrix, no test of the suite ever reaches them.
	Unforeseen []uint32
}

// Passed reports whether every predicted goal was found.
func (r *Result) Passed() bool {
	return len(r.Reduced.Missing) == 0 && (r.Full == nil || len(r.Full.Missing) == 0)
}

// Unforeseen lists the goals that the largest check found against the matrix.
func (r *Result) Unforeseen() []uint32 { return cmp.Or(r.Full, &r.Reduced).Unforeseen }

// Failure says what a verification that did not pass has missed.
func (r *Result) Failure(goals goalset.List) string {
	which, missing := "reduced", r.Reduced.Missing
	if len(missing) == 0 {
		which, missing = "full", r.Full.Missing
	}

	return fmt.Sprintf("run again, the %s suite missed %s: %s",
		which, text.Count(len(missing), "predicted goal"), text.Printable(text.Some(goals.Spell(missing), mostNamed)))
}
