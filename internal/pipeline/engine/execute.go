package engine

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/pipeline/stage"
)

// execution is one step at work. It implements stage.Engine.
type execution struct {
	Meter
	ctx  context.Context
	run  *run
	step *step
	dir  string

	watched, guarded []string
	published        []publishedFile
	stdout           strings.Builder
	rejection        string
	identity         string
}

// execute runs a step in a new folder, which becomes its result only if all goes well.
func (r *run) execute(ctx context.Context, s *step, b basis) error {
	dir := r.store.path("results", fmt.Sprintf("%s-%d", s.name(), rand.Uint32()))
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	e := &execution{ctx: ctx, run: r, step: s, dir: dir}
	made, err := e.makeResult(b)
	if err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	s.result, s.damage, s.verified = made, nil, true
	return r.store.commit(s.name(), made)
}

// executeBare runs a step that makes no result.
func (r *run) executeBare(ctx context.Context, s *step) error {
	return (&execution{ctx: ctx, run: r, step: s}).work()
}

func (e *execution) work() error {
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
	err = s.work.Run(&stage.Context{
		Context: e.ctx, Env: r.env, Engine: e,
		Dir: e.dir, Cache: r.store.path("cache", s.name()), Scratch: scratch,
		Jobs: r.Jobs, Force: r.Force, Shard: r.Shard, ShardCommand: r.ShardCommand(s.name()),
	})
	// Work that was interrupted may look finished, and must never be kept as such.
	if e.ctx.Err() != nil {
		return e.ctx.Err()
	}
	return err
}

func (e *execution) makeResult(b basis) (*result, error) {
	began := time.Now()
	if err := e.work(); err != nil {
		return nil, err
	}
	stored, err := digestTree(e.dir)
	if err != nil {
		return nil, err
	}
	b.Files = e.digestWatched(began)
	made := &result{
		Dir: filepath.Base(e.dir), Basis: b, Stored: stored, Outputs: map[string]string{}, Guarded: map[string]string{},
		Published: e.published, Stdout: e.stdout.String(), Rejection: e.rejection,
	}
	for _, path := range e.guarded {
		made.Guarded[path] = digestFile(path)
	}
	for _, kind := range e.step.ports.Makes {
		if made.Outputs[kind] = digestArtifact(stored, kind); made.Outputs[kind] == "" {
			return nil, fmt.Errorf("the stage did not make its %s", kind)
		}
		if e.step.work.Opaque {
			made.Outputs[kind] = b.fingerprint() + e.identity
		}
	}
	return made, nil
}

func (e *execution) digestWatched(began time.Time) map[string]string {
	digests := map[string]string{}
	for _, path := range e.watched {
		rel, err := filepath.Rel(e.run.env.Root, path)
		if err != nil || strings.HasPrefix(path, e.dir+string(filepath.Separator)) {
			continue
		}
		digests[rel] = digestFile(path)
		if !e.step.work.Generates && modifiedSince(path, began) {
			digests[rel] = "changed while it was read"
		}
	}
	return digests
}

// modifiedSince passes over times in the future, which come from another clock.
func modifiedSince(path string, t time.Time) bool {
	info, err := os.Stat(path)
	return err == nil && info.ModTime().After(t) && !info.ModTime().After(time.Now())
}

func (e *execution) Watch(paths ...string)    { e.watched = append(e.watched, paths...) }
func (e *execution) Guard(paths ...string)    { e.guarded = append(e.guarded, paths...) }
func (e *execution) Stdout() io.Writer        { return &e.stdout }
func (e *execution) Identify(identity string) { e.identity = identity }
func (e *execution) Reject(reason string)     { e.rejection = reason }

func (e *execution) Digest(kind string) string { return e.run.maker[kind].result.Outputs[kind] }

func (e *execution) Settings() []stage.Setting {
	var settings []stage.Setting
	for _, s := range e.run.ancestors(e.step) {
		options := s.result.Basis.Options
		for _, name := range slices.Sorted(maps.Keys(options)) {
			settings = append(settings, stage.Setting{Stage: s.name(), Option: name, Value: plain(options[name])})
		}
	}
	return settings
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

func (e *execution) Clean(all bool) error {
	r := e.run
	if all {
		if err := r.store.wipe(); err != nil {
			return err
		}
		r.loadResults()
	}
	return errors.Join(r.store.removeCounters(), r.withdraw(e.ctx))
}
