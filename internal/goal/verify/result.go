// Package verify runs a pick again and lets the toolchain's own gcov judge it.
package verify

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
}

// Passed reports whether every predicted goal was found.
func (r *Result) Passed() bool {
	return len(r.Reduced.Missing) == 0 && (r.Full == nil || len(r.Full.Missing) == 0)
}
