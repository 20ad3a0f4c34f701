package measure

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	"github.com/rs/zerolog"

	"covpipe/internal/cc/gcov"
	"covpipe/internal/run/process"
	"covpipe/internal/suite/runner"
	"covpipe/internal/text"
)

// verdict is all that is learnt from the runs of one test.
type verdict struct {
	Result
	Behaviour
}

func notRun(reason string) verdict {
	return verdict{Result{Run: Run{Unmeasured: reason}}, Behaviour{Ending: reason}}
}

func (v *verdict) finish(repeats int) verdict {
	v.Time /= time.Duration(repeats)
	if v.Unmeasured != "" {
		v.Profiles = nil
	}
	return *v
}

func (v *verdict) add(profile gcov.Profile) {
	at, known := slices.BinarySearchFunc(v.Profiles, profile, func(a, b gcov.Profile) int { return bytes.Compare(a, b) })
	if !known {
		v.Profiles = slices.Insert(v.Profiles, at, profile)
	}
}

func sameProfile(a, b gcov.Profile) bool { return bytes.Equal(a, b) }

func (r Run) equal(other Run) bool {
	return r.Unmeasured == other.Unmeasured && r.Failed == other.Failed && slices.EqualFunc(r.Profiles, other.Profiles, sameProfile)
}

// judge adds the outcome of one request to its test's verdict. An error is a
// fault that is not the test's own, and stops the run.
func (w *worker) judge(ctx context.Context, v *verdict, s step, r process.Request, o *process.Outcome) error {
	reason, err := w.whyUnmeasured(s.task, r, o)
	if err != nil {
		return err
	}
	judged := runner.Failed
	if o.Ending.Kind == process.Exited {
		judged = w.runner.Judge(s.command, o.Ending.Code, o.Output)
	}
	if judged == runner.NothingSelected {
		return fmt.Errorf("the case %q selects nothing when it is run; if the list of cases comes from files, "+
			"give discover-tests and run-per-test the same `dir`, and do without `isolate`", s.task.Name)
	}
	if s.setup && judged == runner.Failed {
		reason = "failed fixture"
	}
	v.Time += o.Time
	v.Unmeasured = cmp.Or(v.Unmeasured, reason)
	if w.form.HasVerdicts() {
		v.Failed = v.Failed || judged == runner.Failed
	}
	if s.main && w.standIn != "" {
		v.Ending = cmp.Or(reason, o.Ending.String())
		if o.Ending.Kind == process.Exited || o.Ending.Kind == process.Signalled {
			v.Output = o.Digest
		}
	}
	if o.Ending == loaderFailure && len(o.Files) == 0 && slices.Contains(w.program.Binaries, r.Argv[0]) && !r.Linger {
		if err := w.checkLoading(ctx, r); err != nil {
			return err
		}
	}
	if w.counters == nil || r.Linger || v.Unmeasured != "" {
		return nil
	}
	return w.addProfile(ctx, v, s.task, o)
}

func (w *worker) whyUnmeasured(t *task, r process.Request, o *process.Outcome) (string, error) {
	switch e := o.Ending; {
	case e.Kind == process.Exited:
		return "", nil
	case e.Is(syscall.SIGABRT) && w.MeasureAborts && (len(o.Files) > 0 || r.Linger):
		return "", nil
	case e.Kind == process.NoStdin && t.StdinFile != "" && e.Errno() == syscall.ENOENT:
		return "missing input " + text.Printable(t.StdinFile), nil
	case e.Kind == process.NoStdin && t.StdinFile != "":
		return fmt.Sprintf("unreadable input %s (%v)", text.Printable(t.StdinFile), e), nil
	case e.Kind == process.NoStdin:
		return "", fmt.Errorf("cannot read %s: %w", r.Stdin, e.Errno())
	case e.Kind == process.NoDir:
		return "", fmt.Errorf("cannot run test %d in %s: %w", t.index+1, r.Dir, e.Errno())
	case e.Kind == process.NoProgram && e.Errno() == syscall.E2BIG:
		return e.String(), nil
	case e.Kind == process.NoProgram, e.Kind == process.NoResources:
		return "", fmt.Errorf("cannot start %s: %w", r.Path, e.Errno())
	case e.Kind == process.NoScratch:
		return "", fmt.Errorf("cannot use the scratch folder %s: %w", w.memory.Dir, e.Errno())
	default:
		return e.String(), nil
	}
}

func (w *worker) addProfile(ctx context.Context, v *verdict, t *task, o *process.Outcome) error {
	profile, err := w.memo.profile(w.counters, o.Files)
	// A runtime that cannot write its files says nothing that we could rely on.
	if (err != nil || len(o.Files) < len(w.setup.Harvest)) && w.scratchWasFull(o.Files) {
		return fmt.Errorf("the disk of the scratch folder %s is full, so counters were lost", w.memory.Dir)
	}
	switch {
	case err != nil && !errors.Is(err, gcov.ErrForeign):
		zerolog.Ctx(ctx).Warn().Msgf("test %d is unmeasured: %v", t.index+1, err)
		v.Unmeasured = "damaged counters"
	case err != nil:
		return fmt.Errorf("test %d: %w; if the program was rebuilt behind covpipe's back, run again with --force", t.index+1, err)
	case len(o.Files) == 0:
		v.Unmeasured = "no counters"
	default:
		v.add(profile)
	}
	return nil
}

// scratchWasFull allows for the room that workers have made by removing their files.
func (w *worker) scratchWasFull(files []process.File) bool {
	size := 64 << 10
	for _, file := range files {
		size += len(file.Data) + 4<<10
	}
	return w.memory.Room() < uint64(size*max(w.jobs, 1))
}

// loaderFailure is how a program ends whose libraries are missing. A program
// may also choose to end so.
var loaderFailure = process.Ending{Kind: process.Exited, Code: 127}

// checkLoading runs a request once more, to hear whether the loader complains.
func (w *worker) checkLoading(ctx context.Context, r process.Request) error {
	if w.loadable == r.Path {
		return nil
	}
	w.loadable = r.Path
	server, err := process.Launch(ctx, w.tools, process.Setup{Env: process.MergeEnv(w.env, "GCOV_PREFIX="+w.disk.Dir)})
	if err != nil {
		return err
	}
	defer server.Close()
	r.Input, r.Stdin, r.Capture, r.Keep = "", "", process.Stderr, 1024
	return server.Run([]process.Request{r}, func(_ int, o *process.Outcome) error {
		if bytes.Contains(o.Output, []byte("error while loading shared libraries")) || bytes.Contains(o.Output, []byte("symbol lookup error")) {
			return fmt.Errorf("cannot start %s (run-per-test.env can set LD_LIBRARY_PATH): %s", r.Path, bytes.TrimSpace(o.Output))
		}
		return nil
	})
}
