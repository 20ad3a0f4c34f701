package stages

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"

	"github.com/rs/zerolog"

	"covpipe/internal/glob"
	"covpipe/internal/pipeline/stage"
	"covpipe/internal/run/measure"
	"covpipe/internal/run/trace"
	"covpipe/internal/suite"
	"covpipe/internal/text"
	"covpipe/internal/warning"
)

// tellFindings tells the engine what the runs depend on, and the user what makes them less sure.
func (o *runOptions) tellFindings(c *stage.Context, f *measure.Findings, tests suite.Suite) error {
	c.Watch(f.Files...)
	c.WatchVariables(f.Variables()...)
	switch {
	case len(f.Changed) > 0:
		c.Provisional = text.Printable(f.Changed[0].Path) + " changed while it was read"
	case f.Transient > 0:
		c.Provisional = text.Count(f.Transient, "test") + " timed out or got killed"
	}

	first, err := tests.Pick([]int{0})
	if err != nil {
		return err
	}
	// isolateHint is silent where the option would change nothing: it is on already, or the runner gives each test a folder.
	isolateHint := func(hint string) string { return orElse(!o.Isolate && first[0].Dir == "", hint, "") }
	ownFolder := isolateHint("`run-per-test.isolate: true` gives each test a folder of its own, and ")
	log := zerolog.Ctx(c)
	if f.Repeated > 0 {
		log.Warn().Msgf("tests share %s, so %s ran again, one at a time; %s`-j 1` spares the first try",
			somePaths(f.Shared), text.Count(f.Repeated, "test"), ownFolder)
	} else if written := f.Written(); len(written) > 0 && !o.Isolate {
		log.Info().Msgf("tests write %s; %s`-j 1` runs one at a time", somePaths(written), ownFolder)
	}
	if f.WithoutHooks != nil {
		warning.Addf(c, "%v, so a process that ends in _exit or abort loses its coverage, and covpipe cannot see which files tests open; "+
			"name those that they read in `run-per-test.watch`, and use %s`-j 1` if they write any",
			f.WithoutHooks, isolateHint("`isolate` or "))
	}
	for _, pattern := range o.Watch {
		if files, folders, _ := glob.Expand(c.Root, pattern); len(files)+len(folders) == 0 {
			warning.Addf(c, "run-per-test.watch: %q matches nothing", pattern)
		}
	}
	if f.Edited != "" {
		warning.Addf(c, "%s changed while the tests ran, so their coverage is unsure; run again", text.Printable(c.Rel(f.Edited)))
	}
	return errors.Join(warnOfTests(c, f, tests, isolateHint), publishCrashes(c, tests, f.Crashes))
}

func warnOfTests(c *stage.Context, f *measure.Findings, tests suite.Suite, isolateHint func(string) string) (err error) {
	// names spells the first few of the tests.
	names := func(findings ...trace.Finding) string {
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

	changed := f.Changed
	if reader, writer, ok := f.Dependency(); ok {
		warning.Addf(c, "the test %s reads %s, which %s writes, so a pick that keeps only one of them may not work%s",
			names(reader), text.Printable(reader.Path), names(trace.Finding{Test: writer}),
			isolateHint("; `run-per-test.isolate: true` keeps tests apart"))
		changed = slices.DeleteFunc(slices.Clone(changed), func(c trace.Finding) bool { return slices.Contains(f.Shared, c.Path) })
	}
	if len(changed) > 0 {
		warning.Addf(c, "%s changed while the tests ran, so the next run repeats %s%s", text.Printable(changed[0].Path), names(changed...),
			isolateHint("; if a test changed it, `run-per-test.isolate: true` gives each a folder of its own"))
	}
	if len(f.Outlived) > 0 {
		warning.Addf(c, "a child process outlived %s and was killed, so its coverage is lost: %s; make the test wait for its children",
			text.Count(len(f.Outlived), "test"), names(f.Outlived...))
	}
	if len(f.Bypass) > 0 {
		warning.Addf(c, "%s ran %s, which has no counters, in place of the instrumented program of that name: %s; "+
			"start the program by its bare name, since it is on PATH, or build it in that place with instrument.build",
			text.Count(len(f.Bypass), "test"), text.Printable(f.Bypass[0].Path), names(f.Bypass...))
	}
	if len(f.Killed) > 0 {
		warning.Addf(c, "an instrumented process died of a signal in %s, so its coverage is lost: %s; "+
			"if the test stops it on purpose, have it catch the signal and exit, and else keep the test with optimal-reduce.keep",
			text.Count(len(f.Killed), "test"), names(f.Killed...))
	}
	if len(f.Uncopied) > 0 {
		warning.Addf(c, "%s looked in vain for a file such as %s, since a test gets copies of only the files that it names: %s",
			text.Count(len(f.Uncopied), "test"), text.Printable(f.Uncopied[0].Path), names(f.Uncopied...))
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
		if err := c.Publish(path.Join(suite.CrashesFolder, test.Name), 0o666, copyFile(c.Abs(test.File))); err != nil {
			return err
		}
	}
	return nil
}

func somePaths(paths []string) string { return text.Printable(text.Some(paths, 3)) }
