package stages

import (
	"errors"
	"path"

	"covpipe/internal/glob"
	"covpipe/internal/run/measure"
	"covpipe/internal/suite"
	"covpipe/internal/text"
	"covpipe/internal/warning"
	"covpipe/stage"
)

// tellFindings tells the user what makes the runs less sure.
func (o *runOptions) tellFindings(c *stage.Context, f *measure.Findings, tests suite.Suite) error {
	c.Provisional = f.Provisional()
	for _, pattern := range o.Watch {
		if files, folders, _ := glob.Expand(c.Root, pattern); len(files)+len(folders) == 0 {
			warning.Addf(c, "run-per-test.watch: %q matches nothing", pattern)
		}
	}
	if f.Edited != "" {
		warning.Addf(c, "%s changed while the tests ran, so their coverage is unsure; run again", text.Printable(c.Rel(f.Edited)))
	}
	warnings, err := f.Warnings(tests)
	for _, doubt := range warnings {
		warning.Addf(c, "%v", runAdvice.add(doubt))
	}
	return errors.Join(err, publishCrashes(c, tests, f.Crashes))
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
