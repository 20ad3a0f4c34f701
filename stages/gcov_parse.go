package stages

import (
	"errors"
	"fmt"

	"covpipe/internal/cc/record"
	"covpipe/internal/cover/coverage"
	"covpipe/internal/cover/decode"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/text"
	"covpipe/internal/warning"
	"covpipe/stage"
)

var gcovParseStage = &stage.Stage{
	Name: "gcov-parse", Version: 3,
	Summary: "Turn counters into branches, lines and functions, as gcov does.",
	Details: "No gcov process runs. By default everything is in scope but system headers and the test framework's own code.",
	Defaults: func() stage.Options {
		return &gcovParseOptions{Exceptions: "keep", Instances: "separate", Markers: true}
	},
}

type gcovParseOptions struct {
	Include    []string `json:"include" doc:"Only these files (globs or folders)."`
	Exclude    []string `json:"exclude" doc:"Not these files (globs or folders)."`
	Exceptions string   `json:"exceptions" validate:"oneof=keep drop" doc:"drop removes the arms that only a thrown exception takes."`
	Instances  string   `json:"instances" validate:"oneof=separate merge" doc:"merge counts the instances of a template as one."`
	Markers    bool     `json:"markers" doc:"Honour LCOV_EXCL_* and GCOVR_EXCL_* comments."`
}

var scopeAdvice = advice{
	coverage.ErrNotes:         "%w; build again with --force",
	coverage.ErrUnusedInclude: "gcov-parse.include: %w; patterns start at the pipeline file's folder",
	coverage.ErrUnusedExclude: "gcov-parse.exclude: %w",
	coverage.ErrCasesInScope:  "%w; name the code under test in gcov-parse.include, or the tests in gcov-parse.exclude",
	coverage.ErrUnlinked:      "%w; if that is as it should be, say so in gcov-parse.exclude",
	coverage.ErrNeverRan:      "%w; load-tests.shell can name a program for each test; or set instrument.binary or gcov-parse.exclude",
	coverage.ErrNewCompiler:   "%w; the rerun stage checks the result against its own gcov",
}

func (o *gcovParseOptions) Bind(p *stage.Ports) stage.Work {
	program, tests, runs := stage.Need(p, artifact.Build), stage.Need(p, artifact.Suite), stage.Need(p, artifact.Runs)
	save := stage.Make(p, artifact.Coverage)
	return stage.Work{Run: func(c *stage.Context) error {
		scope := coverage.Scope{
			Include: o.Include, Exclude: o.Exclude, IgnoreMarkers: !o.Markers, DropFrameworks: tests().Form.HasVerdicts(),
			DropThrows: o.Exceptions == "drop", MergeInstances: o.Instances == "merge",
		}
		decoder, err := coverage.NewDecoder(program(), scope)
		if err != nil {
			return scopeAdvice.add(err)
		}
		for _, doubt := range decoder.Warnings() {
			warning.Addf(c, "%v", scopeAdvice.add(doubt))
		}
		// The exclusion markers came from the text on disk, so the result must not outlive an edit that is later undone.
		for _, f := range decoder.Table().Files {
			if digest := program().Digests[c.Abs(f.Path)]; digest != "" && f.Text != nil && digest != record.DigestBytes(f.Text) {
				c.Provisional = text.Printable(f.Path) + " was not as it was compiled"
			}
		}
		c.Status("decoding")
		measured := coverage.Suite{Table: decoder.Table(), Class: runs().Class, Measurements: decode.Reach(c, decoder, runs().Runs, c.Jobs)}
		err = save(c, artifact.ScopedCoverage{Suite: measured, Scope: scope})
		if errors.Is(err, decode.ErrNoneMeasured) {
			first, pickErr := tests().Pick([]int{0})
			if pickErr != nil {
				return pickErr
			}
			return fmt.Errorf("%w; see why with: %s", err, reproducer(c.About().Output, program(), runs().Settings, tests().Form)(first[0]))
		}
		if idle := decoder.NeverRan(); idle != nil && err == nil {
			warning.Addf(c, "%v", scopeAdvice.add(idle))
		}
		return err
	}}
}
