package engine

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"covpipe/internal/pathname"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/pipeline/stage"
	"covpipe/internal/watch"
)

// Stored is the results of a pipeline, for commands that only ask about them. It writes nothing to the workdir.
type Stored struct {
	*plan
	// Env is where the pipeline runs.
	Env stage.Env
}

// OpenStored reads the manifests. It takes no lock, so it does not wait for a run.
func OpenStored(pipeline *stage.Pipeline) *Stored {
	p := newPlan(pipeline)
	p.loadResults()
	return &Stored{plan: p, Env: p.env}
}

// Read returns a stored artifact. It refuses one that does not belong with the results above it.
func Read[T any](s *Stored, kind artifact.Kind[T]) (value T, err error) {
	maker := s.maker[kind.Name]
	switch {
	case maker == nil:
		return value, usagef("no stage of the pipeline makes the %s", kind.Name)
	case maker.damage != nil:
		return value, usagef("%v; make it anew with `covpipe run`", maker.damage)
	case maker.result == nil:
		return value, usagef("there is no stored measurement, since `%s` has not run yet; make one with `covpipe run`", maker.name())
	case !s.current(maker):
		return value, usagef("the stored %s is older than a stage above `%s`; bring it up to date with `covpipe run`",
			kind.Name, maker.name())
	case maker.result.Outputs[kind.Name] == "":
		return value, usagef("an earlier covpipe ran `%s`, and stored no %s; measure again with `covpipe run --force`",
			maker.name(), kind.Name)
	}
	return kind.Read(s.store.dir(maker.result))
}

// Drift says how the world differs from the one in which a step ran.
type Drift struct {
	Stage string
	Makes []string
	// Measures says that the artifact which was asked about stands on this step. SelfContained says that the step reads no artifact.
	Measures, SelfContained bool
	// Reasons name the options and facts that differ.
	Reasons []string
	// Watched says, for each file and folder by its path from the root, whether it has changed.
	Watched map[string]bool
}

// Drifts compares the maker of an artifact, and the steps above it, with the present.
// The artifact must have been read. Of the other steps it only lists the files.
func (s *Stored) Drifts(ctx context.Context, kind string) []Drift {
	concerned := append(s.ancestors(s.maker[kind]), s.maker[kind])
	var drifts []Drift
	for _, st := range s.steps {
		d := Drift{
			Stage: st.name(), Makes: st.ports.Makes, Watched: map[string]bool{},
			Measures: slices.Contains(concerned, st), SelfContained: len(st.ports.Needs) == 0,
		}
		for _, path := range st.work.Reads {
			d.Watched[pathname.Rel(s.env.Root, s.env.Abs(path))] = false
		}
		if st.result != nil {
			for path, digest := range st.result.Basis.Files {
				d.Watched[path] = d.Measures && s.hasChanged(path, digest)
			}
		}
		if d.Measures {
			// The files are judged above. A move of the project does not count, since a question does not use the paths in a result.
			then := st.result.Basis
			then.Place, then.Files = "", nil
			d.Reasons = s.changesSince(ctx, st, then)
		}
		drifts = append(drifts, d)
	}
	return drifts
}

// hasChanged allows for a project that has moved away from the system's files, which it names by way of "..".
func (s *Stored) hasChanged(path, digest string) bool {
	if watch.Digest(s.env.Abs(path), s.env.Own()...) == digest {
		return false
	}
	for _, st := range s.steps {
		if st.result != nil && st.result.Basis.Place != "" && !filepath.IsLocal(path) {
			oldRoot, _, _ := strings.Cut(st.result.Basis.Place, "\n")
			abs := filepath.Join(oldRoot, path)
			// A file that moved with the project is still found above, and must not be judged by a copy that stayed.
			return pathname.IsFile(s.env.Abs(path)) || watch.Digest(abs) != digest
		}
	}
	return true
}

// Preview makes an artifact anew in dir, as a run would. Its maker must read no other artifact.
func Preview[T any](ctx context.Context, s *Stored, kind artifact.Kind[T], dir string) (value T, err error) {
	maker := s.maker[kind.Name]
	err = maker.work.Run(&stage.Context{
		Context: zerolog.New(io.Discard).WithContext(ctx), Env: s.env, Outcome: &stage.Outcome{},
		Engine: &execution{Meter: noMeter{}, run: &run{plan: s.plan}, step: maker, dir: dir},
		Dir:    dir, Cache: dir, Scratch: dir, Jobs: 1,
	})
	if err != nil {
		return value, fmt.Errorf("%s: %w", maker.name(), err)
	}
	return kind.Read(dir)
}

type noMeter struct{}

func (noMeter) Progress(int, int) {}
func (noMeter) Status(string)     {}
func (noMeter) Close()            {}
