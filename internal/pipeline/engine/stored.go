package engine

import (
	"covpipe/internal/pipeline/spec"
	"covpipe/stage"
)

// Stored is the results of a pipeline, for commands that only ask about them. It writes nothing to the workdir.
type Stored struct {
	*plan
	// Env is where the pipeline runs.
	Env stage.Env
}

// OpenStored reads the manifests. It takes no lock, so it does not wait for a run.
func OpenStored(pipeline *spec.Pipeline) *Stored {
	p := newPlan(pipeline)
	p.loadResults()
	return &Stored{plan: p, Env: p.env}
}

// Read returns a stored artifact. It refuses one that does not belong with the results above it.
func Read[T any](s *Stored, kind stage.Kind[T]) (value T, err error) {
	if maker := s.maker[kind.Name]; maker != nil && maker.result != nil && maker.damage == nil && !s.current(maker) {
		return value, usagef("the stored %s is older than a stage above `%s`; bring it up to date with `covpipe run`",
			kind.Name, maker.name())
	}
	return Last(s, kind)
}

// Last is like Read, but also returns an artifact that is older than those above it.
func Last[T any](s *Stored, kind stage.Kind[T]) (value T, err error) {
	maker := s.maker[kind.Name]
	switch {
	case maker == nil:
		return value, usagef("no stage of the pipeline makes the %s", kind.Name)
	case maker.damage != nil:
		return value, usagef("%v; make it anew with `covpipe run`", maker.damage)
	case maker.result == nil:
		return value, usagef("there is no stored measurement, since `%s` has not run yet; make one with `covpipe run`", maker.name())
	case maker.result.Outputs[kind.Name] == "":
		return value, usagef("an earlier covpipe ran `%s`, and stored no %s; measure again with `covpipe run --force`",
			maker.name(), kind.Name)
	}
	return kind.Read(s.store.dir(maker.result))
}

// Needed names the stage that makes an artifact, last, and all that it stands on. It is empty if no stage makes it.
func (s *Stored) Needed(kind string) []string {
	maker := s.maker[kind]
	if maker == nil {
		return nil
	}
	return names(append(s.ancestors(maker), maker))
}
