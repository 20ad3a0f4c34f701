package runner

import "covpipe/internal/suite"

// Output is the part of what a command prints that its verdict depends on.
type Output int

// The parts of a command's output.
const (
	NoOutput    Output = iota
	OutputStart        // the first kilobyte of standard output
	WholeOutput        // standard output and standard error, as one stream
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
func (r *Runner) Reads(suite.Command) Output {
	if r.ranNothing != nil {
		return OutputStart
	}
	return NoOutput
}

// Judge gives the verdict on a command that exited by itself.
func (r *Runner) Judge(c suite.Command, status int, output []byte) Verdict {
	switch e := c.Expect; {
	case r.ranNothing != nil && r.ranNothing.Match(output):
		return NothingSelected
	case status != 0 && status == e.SkipStatus:
		return Skipped
	case !e.AnyStatus && (status != 0) != e.WillFail:
		return Failed
	}
	return Passed
}
