package faults

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/rs/zerolog"

	"covpipe/internal/cc/build"
	"covpipe/internal/lists"
	"covpipe/internal/run/measure"
	"covpipe/internal/suite"
	"covpipe/internal/text"
	"covpipe/internal/warning"
)

// ErrAllVary is an error that a user can mend by comparing less.
var ErrAllVary = errors.New("every test behaves differently on two runs of the original, so none can find a fault")

// Job is a suite to be run on a program's faulty versions.
type Job struct {
	Program  *build.Program
	Versions []Version
	Suite    suite.Suite
	Settings measure.Settings
	// OutputOnly ignores how a test ended. VerdictOnly asks only whether a test that passes on the original fails.
	OutputOnly, VerdictOnly bool
	// Scratch is a folder for the builds, which are removed afterwards.
	Scratch string
	// Jobs is how many compilers or tests run at once; zero means one for each core.
	Jobs     int
	Progress func(done, total int)
}

func (j Job) workers() int { return cmp.Or(max(j.Jobs, 0), runtime.GOMAXPROCS(0)) }

// Detect runs the suite on the original and on each version. A test finds a
// fault if it shows another behaviour on that version.
func Detect(ctx context.Context, job Job) (*Findings, error) {
	findings, err := detect(ctx, job)
	if err != nil {
		return nil, err
	}
	if len(findings.Unsteady) == job.Suite.Len {
		return nil, ErrAllVary
	}
	log := zerolog.Ctx(ctx)
	for _, broken := range findings.Broken {
		log.Warn().Msgf("version %s is left out: %s", broken.Name, broken.Message)
	}
	if n := len(findings.Unsteady); n > 0 {
		log.Warn().Msgf("left out %s whose behaviour varies on the original", text.Count(n, "test"))
	}
	return findings, nil
}

// Recheck builds the versions afresh, and names those that the tests find.
func Recheck(ctx context.Context, job Job, tests []suite.Test) (found []string, err error) {
	job.Suite = suite.Of(job.Suite.Form, tests)
	findings, err := detect(ctx, job)
	if err != nil {
		return nil, err
	}
	for _, fault := range findings.Faults {
		if fault.FoundBy.Any() {
			found = append(found, fault.Name)
		}
	}
	return found, nil
}

func detect(ctx context.Context, job Job) (*Findings, error) {
	scratch, err := os.MkdirTemp(job.Scratch, "versions-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	built, err := compile(ctx, job, scratch)
	if err != nil {
		return nil, err
	}

	const runsOfOriginal = 2
	c := &comparison{Job: job, expected: make([]behaviour, job.Suite.Len), total: (len(built.versions) + runsOfOriginal) * job.Suite.Len}
	if err := c.run(ctx, built.original, func(test int, b behaviour) { c.expected[test] = b }); err != nil {
		return nil, fmt.Errorf("running the original: %w", err)
	}
	for _, limit := range built.original.Warnings {
		if job.Suite.Form.HasVerdicts() {
			warning.Addf(ctx, "%s", limit)
		}
	}
	findings := &Findings{Broken: built.broken}
	for _, version := range built.versions {
		foundBy, err := c.differences(ctx, version.Variant, "version "+version.name)
		if err != nil {
			return nil, err
		}
		findings.Faults = append(findings.Faults, Fault{version.name, foundBy})
	}

	// The original's second run comes last, so that output which follows the
	// clock has changed for it if it changed for any version.
	unsteady, err := c.differences(ctx, built.original, "the original again")
	if err != nil {
		return nil, err
	}
	findings.Unsteady = lists.Members[int](unsteady)
	for _, fault := range findings.Faults {
		fault.FoundBy.InPlaceDifference(unsteady)
	}
	return findings, nil
}
