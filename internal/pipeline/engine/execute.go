package engine

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"covpipe/internal/pathname"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/trace"
	"covpipe/internal/warning"
	"covpipe/internal/watch"
	"covpipe/stage"
)

// execution is one step at work. It implements stage.Engine.
type execution struct {
	Meter
	run  *run
	step *step
	dir  string

	basis     basis
	outcome   stage.Outcome
	published []publishedFile
	warnings  []string
}

// execute runs a step in a new folder, which becomes its result only if all goes well.
func (r *run) execute(ctx context.Context, s *step, b basis) error {
	dir := r.store.path("results", fmt.Sprintf("%s-%d", s.name(), rand.Uint32()))
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	b.About = nil // The description enters the basis only if the step asks for it again.
	made, err := (&execution{run: r, step: s, dir: dir, basis: b}).makeResult(ctx)
	if err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	s.result, s.damage, s.verified = made, nil, true
	return r.store.commit(s.name(), made)
}

// executeWithoutResult does work of a step that makes no result.
func (r *run) executeWithoutResult(ctx context.Context, s *step, do func(*stage.Context) error) error {
	return (&execution{run: r, step: s}).work(ctx, do)
}

func (e *execution) work(ctx context.Context, do func(*stage.Context) error) error {
	r, s := e.run, e.step
	for _, need := range s.ports.Needs {
		if maker := r.maker[need.Kind]; maker != nil {
			if err := need.Load(r.store.dir(maker.result)); err != nil {
				return fmt.Errorf("%w; make it anew with `%s --force`", err, r.Command)
			}
		}
	}
	scratch, err := os.MkdirTemp(r.store.path("scratch"), s.name()+"-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	e.Meter = r.Meter(s.name())
	defer e.Close()
	previous := ""
	if s.result != nil {
		previous = r.store.dir(s.result)
	}
	ctx, warnings := warning.Collect(r.sandbox.WithContext(ctx))
	err = do(&stage.Context{
		Context: ctx, Env: r.env, Engine: e, Outcome: &e.outcome, Stage: s.name(),
		Dir: e.dir, Previous: previous, Cache: r.store.path("cache", s.name()), Scratch: scratch,
		Inputs: r.inputs(s), Disputed: s.disputed, DisputedIn: s.disputedIn,
		Jobs: r.Jobs, Force: r.Force, ShardCommand: r.ShardCommand(s.name()),
	})
	e.warnings = warnings.All()
	// Work that was interrupted may look finished, and must never be kept as such.
	return cmp.Or(ctx.Err(), err)
}

func (e *execution) makeResult(ctx context.Context) (*result, error) {
	began, tracker := time.Now(), e.run.newTracker()
	ctx, read := trace.Collect(ctx)
	if err := e.work(ctx, e.step.work.Run); err != nil {
		return nil, err
	}
	stored, err := digestTree(e.dir)
	if err != nil {
		return nil, err
	}
	e.basis.Files, e.basis.Variables = e.digestWatched(began), map[string]string{}
	e.basis.Read = tracker.OfCollection(read)
	for _, name := range e.outcome.Variables {
		e.basis.Variables[name] = digestVariable(name)
	}
	made := &result{
		Dir: filepath.Base(e.dir), Basis: e.basis, Stored: stored, Outputs: map[string]string{}, Guarded: map[string]string{},
		Published: e.published, Warnings: e.warnings, Stdout: e.outcome.Summary.String(),
		Rejection: e.outcome.Rejection, Provisional: e.outcome.Provisional, Disputes: e.outcome.Disputes,
	}
	for _, path := range e.outcome.Guarded {
		made.Guarded[path] = watch.FileDigest(path)
	}
	for _, kind := range e.step.ports.Makes {
		digest := digestArtifact(stored, kind)
		if digest == "" {
			return nil, fmt.Errorf("the stage did not make its %s", kind)
		}
		made.Outputs[kind] = cmp.Or(e.outcome.Identity, digest)
	}
	return made, nil
}

func (e *execution) digestWatched(began time.Time) map[string]string {
	env, digests := e.run.env, map[string]string{}
	for _, path := range e.outcome.Watched {
		if pathname.Within(path, e.dir) {
			continue
		}
		digest := watch.Digest(path, env.Own()...)
		// A build writes some of the files that it reads, and is judged by what it made.
		if !e.step.work.Always && watch.TouchedSince(path, began, env.Own()...) {
			digest = "changed while it was read"
		}
		digests[pathname.Rel(env.Root, path)] = digest
	}
	return digests
}

func (e *execution) About() stage.About {
	e.basis.About = e.run.aboutFacts(e.step)
	return e.run.about(e.step)
}

func (e *execution) PublishCopy(name string, mode fs.FileMode, original string) error {
	file, err := os.Open(e.run.env.Abs(original))
	if err != nil {
		return err
	}
	defer file.Close()
	err = e.Publish(name, mode, func(w io.Writer) error {
		_, err := io.Copy(w, file)
		return err
	})
	if err == nil && !pathname.Within(file.Name(), e.run.env.Own()...) {
		e.published[len(e.published)-1].Original = original
	}
	return err
}

func (e *execution) Publish(name string, mode fs.FileMode, write func(io.Writer) error) error {
	file, err := os.Create(filepath.Join(e.dir, "unnamed"))
	if err != nil {
		return err
	}
	hash := sha256.New()
	err = artifact.Compress(file, func(w io.Writer) error {
		buffered := bufio.NewWriter(io.MultiWriter(w, hash))
		if err := write(buffered); err != nil {
			return err
		}
		return buffered.Flush()
	})
	if err := errors.Join(err, file.Close()); err != nil {
		return fmt.Errorf("writing %s: %w", name, err)
	}
	published := publishedFile{Name: name, Mode: mode, Digest: hex.EncodeToString(hash.Sum(nil))}
	e.published = append(e.published, published)
	return os.Rename(file.Name(), published.copyIn(e.dir))
}
