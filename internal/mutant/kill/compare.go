package kill

import (
	"time"

	"covpipe/internal/run/measure"
	"covpipe/internal/run/process"
)

// Compare says what of a test's behaviour counts.
type Compare string

// The comparisons.
const (
	Verdict Compare = "verdict" // whether it passes
	All     Compare = "all"     // its standard output and the way it ends
	Output  Compare = "output"  // its standard output
)

// expectation is what a test does while no mutant is on.
type expectation struct {
	measure.Behaviour
	failed    bool
	wall, cpu time.Duration
	memory    int64
	// exclusion is why the test kills nothing, if that is so.
	exclusion exclusion
}

type exclusion int

const (
	// untried is for a test that the time limit has not left time for.
	untried exclusion = iota
	usable
	// fails is for a test that fails, crashes or hangs on the original.
	fails
	// varies is for a test that does not always behave as it first did on the original.
	varies
	// statusVaries is for a test of which only the exit status varies. judgeStatuses later makes it usable or varies.
	statusVaries
)

func expect(o measure.Observation) expectation {
	return expectation{Behaviour: o.Behaviour, failed: o.Failed, exclusion: usable, wall: o.Time, cpu: o.CPU, memory: o.PeakMemory}
}

// passes reports whether a test has passed. One without a verdict passes with any exit status, unless Compare is Verdict.
func (s *Session) passes(o measure.Observation) bool {
	if s.Form.HasVerdicts() {
		return !o.Failed
	}
	return o.Measured() && o.Ending.Kind == process.Exited && (s.Compare != Verdict || o.Ending.Code == 0)
}

func hitLimit(e process.Ending) bool { return e.Kind != process.Exited && e.Kind != process.Signalled }

// differs reports whether a test has behaved otherwise than on the original. For Verdict, it must have passed there.
func (s *Session) differs(want expectation, got measure.Observation) bool {
	switch {
	case hitLimit(got.Ending):
		return got.Ending != want.Ending
	case s.Compare == Verdict:
		return !s.passes(got)
	case s.Compare == Output:
		return got.Output != want.Output
	case s.ignoresStatus && onlyStatusDiffers(want, got):
		return false
	}
	return got.Failed != want.failed || got.Behaviour != want.Behaviour
}

func onlyStatusDiffers(want expectation, got measure.Observation) bool {
	return got.Output == want.Output && got.Ending.Kind == process.Exited && got.Ending.Code != want.Ending.Code
}

// A mutant is stopped after slowdown times the original's time, and a little more. The limit on processor time is the
// tighter one, since that does not depend on how busy the machine is. A kill counts only if it is seen again when both
// limits are confirmFactor times as high.
const (
	slowdown      = 4
	extraCPU      = 15 * time.Millisecond
	extraWall     = 400 * time.Millisecond
	confirmFactor = 3

	extraMemory = 256 << 20
	largestFile = 256 << 20
	mostOutput  = 64 << 20
)

func (e expectation) limits(factor time.Duration) process.Limits {
	return process.Limits{
		Timeout: factor * (slowdown*e.wall + extraWall), CPU: factor * (slowdown*e.cpu + extraCPU),
		Memory: 2*e.memory + extraMemory, FileSize: largestFile, Output: mostOutput,
	}
}
