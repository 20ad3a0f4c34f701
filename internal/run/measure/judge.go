package measure

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"syscall"
	"time"

	"github.com/rs/zerolog"

	"covpipe/internal/cause"
	"covpipe/internal/cc/gcov"
	"covpipe/internal/run/process"
	"covpipe/internal/run/unmeasured"
	"covpipe/internal/sandbox"
	"covpipe/internal/suite/runner"
	"covpipe/internal/text"
)

// judge adds the outcome of one request to what has been seen of its test. An
// error is trouble that is not the test's own, and stops the run.
func (s *serverInstance) judge(ctx context.Context, seen *Observation, st step, r process.Request, o *process.Outcome) error {
	if o.Ending == rejection && s.pool.config.Counters && fuzzes(s.pool.program, r.Argv[0], s.pool.config.Form) {
		// An input that covers nothing is never picked.
		seen.Time += o.Time
		seen.add(gcov.Profile{})
		return nil
	}
	reason, err := s.whyUnmeasured(st.task, r, o)
	if err != nil {
		return err
	}
	if s.pool.config.Transcript {
		seen.Transcript = append(seen.Transcript, o.Output...)
	}
	verdict := s.verdict(st, o)
	// A changed build, whose behaviour is being observed, may well lose a case.
	if verdict == runner.NothingSelected && s.pool.wantsCounters() {
		return cause.Errorf(ErrSelectsNothing, "the case %q selects nothing when it is run", st.task.Test.Name)
	}
	if st.setup && verdict == runner.Failed {
		reason = unmeasured.FailedFixture
	}
	// GCC's runtime has written its counters by the time a leak is found, but a fuzzer would call that input a crash.
	failedInput := o.Ending.Kind == process.Exited && o.Ending.Code != 0 && fuzzes(s.pool.program, r.Argv[0], s.pool.config.Form)
	if s.pool.sanitized && (o.Ending.Kind == process.Signalled || failedInput) {
		reason = cmp.Or(sanitizerFinding(o.Output), reason)
	}
	seen.Time += o.Time
	// Where processes are not observed, any that had to be killed may have had counters.
	seen.Partial = seen.Partial || o.Outlived && len(o.Log) == 1 && o.Log[0].Kind == sandbox.Unseen
	seen.Unmeasured = cmp.Or(seen.Unmeasured, reason)
	if s.pool.config.Form.HasVerdicts() && (verdict == runner.Failed || verdict == runner.NothingSelected) {
		seen.Failed = true
	}
	if st.main {
		seen.addMain(o)
		seen.Skipped = verdict == runner.Skipped
	}
	if r.Linger {
		return nil
	}
	if o.Ending == loaderFailure && len(o.Files) == 0 && slices.Contains(s.pool.program.Binaries, r.Argv[0]) {
		if err := s.checkLoading(ctx, r); err != nil {
			return err
		}
	}
	if !s.pool.config.Counters || !seen.Measured() {
		return nil
	}
	return s.addProfile(ctx, seen, st.task, o)
}

func (s *serverInstance) verdict(st step, o *process.Outcome) runner.Verdict {
	output := o.Output
	if s.pool.runner.Reads(st.command) == runner.OutputStart {
		output = output[:min(len(output), outputStart)]
	}
	switch o.Ending.Kind {
	case process.Exited:
		return s.pool.runner.Judge(st.command, o.Ending.Code, output)
	case process.Signalled:
		return s.pool.runner.Judge(st.command, -o.Ending.Code, output)
	}
	return runner.Failed
}

func (seen *Observation) addMain(o *process.Outcome) {
	seen.Ending, seen.CPU, seen.PeakMemory = o.Ending, o.CPU, o.PeakMemory
	if o.Ending.Kind == process.Exited {
		seen.Status = cmp.Or(seen.Status, uint8(o.Ending.Code))
	}
	if o.Ending.Kind == process.Exited || o.Ending.Kind == process.Signalled {
		seen.Output = o.Digest
	}
}

func (seen *Observation) finish(repeats int) Observation {
	seen.Time /= time.Duration(repeats)
	if !seen.Measured() {
		seen.Profiles, seen.Partial = nil, false
	}
	return *seen
}

func (s *serverInstance) whyUnmeasured(t *task, r process.Request, o *process.Outcome) (unmeasured.Reason, error) {
	switch e, stdin := o.Ending, t.Test.StdinFile; {
	case e.Kind == process.Exited:
		return unmeasured.None, nil
	case e.Is(syscall.SIGABRT) && s.pool.MeasureAborts && (len(o.Files) > 0 || r.Linger):
		return unmeasured.None, nil
	case e.Kind == process.Signalled:
		return unmeasured.Signal(e.String()), nil
	case e.Kind == process.TimedOut:
		return unmeasured.Timeout, nil
	case e.Kind == process.OutOfMemory:
		return unmeasured.Memory, nil
	case e.Kind == process.NoStdin && stdin != "" && e.Errno() == syscall.ENOENT:
		return unmeasured.Other("missing input " + text.Printable(stdin)), nil
	case e.Kind == process.NoStdin && stdin != "":
		return unmeasured.Other(fmt.Sprintf("unreadable input %s (%v)", text.Printable(stdin), e)), nil
	case e.Kind == process.NoStdin:
		return unmeasured.None, fmt.Errorf("cannot read %s: %w", r.Stdin, e.Errno())
	case e.Kind == process.NoDir:
		return unmeasured.None, fmt.Errorf("cannot run test %d in %s: %w", t.index+1, r.Dir, e.Errno())
	case e.Kind == process.NoProgram && e.Errno() == syscall.E2BIG:
		return unmeasured.Other(e.String()), nil
	case e.Kind == process.NoProgram, e.Kind == process.NoResources:
		return unmeasured.None, fmt.Errorf("cannot start %s: %w", r.Path, e.Errno())
	case e.Kind == process.NoScratch:
		return unmeasured.None, fmt.Errorf("cannot use the scratch folder %s: %w", s.pool.memory.Dir, e.Errno())
	default:
		return unmeasured.Other(e.String()), nil
	}
}

func (s *serverInstance) addProfile(ctx context.Context, seen *Observation, t *task, o *process.Outcome) error {
	for _, c := range s.collectors {
		switch profile, err := c.collect(o); {
		case errors.Is(err, errDiskFull):
			return err
		case errors.Is(err, gcov.ErrForeign):
			return fmt.Errorf("test %d: %w; if the program was rebuilt behind covpipe's back, run again with --force", t.index+1, err)
		case err != nil:
			zerolog.Ctx(ctx).Warn().Msgf("test %d is unmeasured: %v", t.index+1, err)
			seen.Unmeasured = unmeasured.DamagedCounters
			return nil
		case profile != nil:
			seen.add(profile)
			return nil
		}
	}
	seen.Unmeasured = cmp.Or(sanitizerFinding(o.Output), unmeasured.NoCounters)
	return nil
}

// loaderFailure is how a program ends whose libraries are missing. A program
// may also choose to end so.
var loaderFailure = process.Ending{Kind: process.Exited, Code: 127}

var loaderComplaint = regexp.MustCompile("error while loading shared libraries|symbol lookup error")

// checkLoading runs a request once more, with its standard error captured, to see whether the loader complains.
func (s *serverInstance) checkLoading(ctx context.Context, r process.Request) error {
	if s.loadable == r.Path {
		return nil
	}
	s.loadable = r.Path
	server, err := process.Launch(ctx, s.pool.tools, s.setup(s.pool.disk.Dir))
	if err != nil {
		return err
	}
	defer server.Close()
	r.Input, r.Stdin, r.Capture, r.Keep = "", "", process.Stderr, outputStart
	return server.Run([]process.Request{r}, func(_ int, o *process.Outcome) error {
		if loaderComplaint.Match(o.Output) {
			return cause.Errorf(ErrLibraries, "cannot start %s: %s", r.Path, bytes.TrimSpace(o.Output))
		}
		return nil
	})
}
