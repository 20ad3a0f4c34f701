package measure

import (
	"errors"
	"fmt"
	"strconv"

	"covpipe/internal/cause"
	"covpipe/internal/lists"
	"covpipe/internal/suite"
	"covpipe/internal/text"
)

// ErrBypass is the kind of the warning that tests ran a program without counters.
var ErrBypass = errors.New("the tests bypass the instrumented program")

// Provisional says why the results serve this run only, if they do.
func (f *Findings) Provisional() string {
	switch {
	case len(f.Changed) > 0:
		return text.Printable(f.Changed[0].What) + " changed while it was read"
	case f.Transient > 0:
		return text.Count(f.Transient, "test") + " timed out or got killed"
	}
	return ""
}

// Warnings names the tests whose results are less sure.
func (f *Findings) Warnings(tests suite.Suite) (warnings []error, err error) {
	// names spells the first few of the tests.
	names := func(findings []Finding) string {
		const most = 5
		picked, pickErr := tests.Pick(lists.Map(findings[:min(len(findings), most)], func(f Finding) int { return f.Test }))
		err = errors.Join(err, pickErr)
		spelled := make([]string, len(findings))
		for i, test := range picked {
			spelled[i] = strconv.Quote(fmt.Sprintf("%.60s", test.Name))
		}
		return text.Some(spelled, most)
	}

	if len(f.Changed) > 0 {
		warnings = append(warnings, fmt.Errorf("%s changed while the tests ran, so the next run repeats %s",
			text.Printable(f.Changed[0].What), names(f.Changed)))
	}
	if len(f.Refused) > 0 {
		warnings = append(warnings, fmt.Errorf("in %s (%s), %s", text.Count(len(f.Refused), "test"), names(f.Refused), f.Refused[0].What))
	}
	if len(f.Bypass) > 0 {
		warnings = append(warnings, cause.Errorf(ErrBypass,
			"%s ran %s, which has no counters, in place of the instrumented program of that name: %s",
			text.Count(len(f.Bypass), "test"), text.Printable(f.Bypass[0].What), names(f.Bypass)))
	}
	if len(f.Partial) > 0 {
		warnings = append(warnings, fmt.Errorf("a child process was killed in %s, so its coverage is lost: %s; "+
			"to measure it, have the test wait for it, or have it catch the signal and exit",
			text.Count(len(f.Partial), "test"), names(f.Partial)))
	}
	return warnings, err
}
