package runner

import "covpipe/internal/suite"

// Output is the part of what a command prints that its verdict depends on.
type Output int

// The parts of a command's output.
const (
	NoOutput       Output = iota
	OutputStart           // the first kilobyte of standard output
	StandardOutput        // all of standard output
	WholeOutput           // standard output and standard error, as one stream
)

// Verdict is what a runner makes of a command that has exited.
type Verdict int

// The verdicts.
const (
	Passed Verdict = iota
	Failed
	Skipped
	NothingSelected // the framework found no case of that name
)

// Reads says which output Judge needs.
func (r *Runner) Reads(c suite.Command) Output {
	switch e := c.Expect; {
	case e.TAP:
		return StandardOutput
	case len(e.Pass)+len(e.Fail)+len(e.Skip) > 0:
		return WholeOutput
	}
	return r.reads
}

// Judge gives the verdict on a command that ended by itself. A negative status is that of a death by this signal.
func (r *Runner) Judge(c suite.Command, status int, output []byte) Verdict {
	switch {
	case r.ranNothing != nil && r.ranNothing.Match(output):
		return NothingSelected
	case c.Expect.AnyStatus:
		return Passed
	case r.judge != nil:
		return r.judge(c.Expect, status, output)
	}
	return passedIf(status == 0)
}

func passedIf(passed bool) Verdict {
	if passed {
		return Passed
	}
	return Failed
}
