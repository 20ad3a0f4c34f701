package faults

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/rs/zerolog"

	"covpipe/internal/cc/build"
	"covpipe/internal/lists"
	"covpipe/internal/mutant/kill"
	"covpipe/internal/run/measure"
	"covpipe/internal/sandbox"
	"covpipe/internal/suite"
	"covpipe/internal/text"
)

// ErrAllVary is an error that a user can mend by comparing less.
var ErrAllVary = errors.New("every test behaves differently on two runs of the original, so none can find a fault")

// Job is a suite to be run on a program's faulty versions.
type Job struct {
	Program  *build.Program
	Versions []Version
	Suite    suite.Suite
	Settings measure.Settings
	Compare  kill.Compare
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
	if err := sandbox.Require(ctx); err != nil {
		return nil, err
	}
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
	runs := 0
	progress := func(done, total int) {
		if job.Progress != nil {
			job.Progress(runs*total+done, (len(built.versions)+runsOfOriginal)*total)
		}
	}
	tests, err := job.Suite.All()
	if err != nil {
		return nil, err
	}
	reference, err := kill.NewReference(ctx, kill.Job{
		Program: job.Program, Mutated: built.original, Form: job.Suite.Form, Tests: tests, Settings: job.Settings, Compare: job.Compare,
		Jobs: job.workers(), Progress: progress,
	})
	if err != nil {
		return nil, fmt.Errorf("running the original: %w", err)
	}
	findings := &Findings{Broken: built.broken}
	// The original's second run comes last, so that output which follows the
	// clock has changed for it if it changed for any version.
	for _, version := range append(built.versions, compiled{"the original", built.original}) {
		runs++
		foundBy, err := reference.Differences(ctx, version.Variant, explainWait(ctx, version.name, job.Settings.Timeout))
		if err != nil {
			return nil, fmt.Errorf("running %s: %w", version.name, err)
		}
		findings.Faults = append(findings.Faults, Fault{version.name, foundBy})
	}
	unsteady := findings.Faults[len(built.versions)].FoundBy
	findings.Faults = findings.Faults[:len(built.versions)]
	findings.Unsteady = lists.Members[int](unsteady)
	for _, fault := range findings.Faults {
		fault.FoundBy.InPlaceDifference(unsteady)
	}
	return findings, nil
}

// explainWait returns a function to call for each test that hangs.
func explainWait(ctx context.Context, version string, timeout time.Duration) func() {
	const manyHangs = 4
	hangs := 0
	return func() {
		if hangs++; hangs == manyHangs {
			zerolog.Ctx(ctx).Warn().
				Msgf("version %s keeps hanging, and each such test takes %v; a lower timeout shortens the wait", version, timeout)
		}
	}
}
