package stages

import (
	"errors"
	"fmt"
	"path"
	"strconv"

	"covpipe/internal/glob"
	"covpipe/internal/run/measure"
	"covpipe/internal/suite"
	"covpipe/internal/text"
	"covpipe/internal/warning"
	"covpipe/stage"
)

// tellFindings tells the user what makes the runs less sure.
func (o *runOptions) tellFindings(c *stage.Context, f *measure.Findings, tests suite.Suite) error {
	switch {
	case len(f.Changed) > 0:
		c.Provisional = text.Printable(f.Changed[0].What) + " changed while it was read"
	case f.Transient > 0:
		c.Provisional = text.Count(f.Transient, "test") + " timed out or got killed"
	}
	for _, pattern := range o.Watch {
		if files, folders, _ := glob.Expand(c.Root, pattern); len(files)+len(folders) == 0 {
			warning.Addf(c, "run-per-test.watch: %q matches nothing", pattern)
		}
	}
	if f.Edited != "" {
		warning.Addf(c, "%s changed while the tests ran, so their coverage is unsure; run again", text.Printable(c.Rel(f.Edited)))
	}
	return errors.Join(warnOfTests(c, f, tests), publishCrashes(c, tests, f.Crashes))
}

func warnOfTests(c *stage.Context, f *measure.Findings, tests suite.Suite) (err error) {
	// names spells the first few of the tests.
	names := func(findings ...measure.Finding) string {
		const most = 5
		var indexes []int
		for _, finding := range findings[:min(len(findings), most)] {
			indexes = append(indexes, finding.Test)
		}
		picked, pickErr := tests.Pick(indexes)
		if pickErr != nil {
			err = pickErr
		}
		spelled := make([]string, len(findings))
		for i, test := range picked {
			spelled[i] = strconv.Quote(fmt.Sprintf("%.60s", test.Name))
		}
		return text.Some(spelled, most)
	}

	if len(f.Changed) > 0 {
		warning.Addf(c, "%s changed while the tests ran, so the next run repeats %s", text.Printable(f.Changed[0].What), names(f.Changed...))
	}
	if len(f.Refused) > 0 {
		warning.Addf(c, "in %s (%s), %s", text.Count(len(f.Refused), "test"), names(f.Refused...), f.Refused[0].What)
	}
	if len(f.Bypass) > 0 {
		warning.Addf(c, "%s ran %s, which has no counters, in place of the instrumented program of that name: %s; "+
			"start the program by its bare name, since it is on PATH, or build it in that place with instrument.build",
			text.Count(len(f.Bypass), "test"), text.Printable(f.Bypass[0].What), names(f.Bypass...))
	}
	if len(f.Partial) > 0 {
		warning.Addf(c, "a child process was killed in %s, so its coverage is lost: %s; "+
			"to measure it, have the test wait for it, or have it catch the signal and exit",
			text.Count(len(f.Partial), "test"), names(f.Partial...))
	}
	return err
}

// publishCrashes copies the files of a corpus on which the program crashed.
func publishCrashes(c *stage.Context, tests suite.Suite, crashes []int) error {
	if tests.Form != suite.Files {
		return nil
	}
	crashed, err := tests.Pick(crashes)
	if err != nil {
		return err
	}
	for _, test := range crashed {
		if err := c.PublishCopy(path.Join(suite.CrashesFolder, test.Name), 0o666, test.File); err != nil {
			return err
		}
	}
	return nil
}
