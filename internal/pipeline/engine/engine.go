// Package engine runs the steps of a pipeline that are not fresh, keeps their
// results, and publishes their files. It knows no stage by name.
package engine

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/pipeline/spec"
	"covpipe/internal/sandbox"
	"covpipe/internal/trace"
	"covpipe/stage"
)

// UsageError is a call that cannot be carried out as it stands.
type UsageError struct{ error }

func usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// RejectedError says that the pipeline finished, and that steps rejected its outcome.
type RejectedError struct{ Reasons []string }

func (e RejectedError) Error() string { return strings.Join(e.Reasons, "\n") }

// plan is a pipeline with each input tied to the step that makes it.
type plan struct {
	name, output string
	env          stage.Env
	store        store
	sandbox      sandbox.Policy
	steps        []*step
	maker        map[string]*step // by kind of artifact
	// staleInputs warns of the results that --only or --from uses though they are stale.
	staleInputs []string
}

type step struct {
	spec.Step
	ports *stage.Ports
	work  stage.Work

	// result is the stored one, or nil. damage says why it cannot be used.
	result   *result
	damage   error
	verified bool
	// renewed says that this run made the result.
	renewed bool
	// disputed says why a later step of this run found the result wrong, and disputedIn is the folder of that step's result.
	disputed, disputedIn string
}

func (s *step) cleans() bool { return s.work.Removes != stage.Nothing }
func (s *step) wipes() bool  { return s.work.Removes == stage.Everything }
func (s *step) name() string { return s.Stage.Name }

func newPlan(p *spec.Pipeline) *plan {
	store := newStore(p.Workdir)
	pl := &plan{
		name: p.Name, output: p.Output,
		env:   stage.NewEnv(p.Root, store.path(), p.Output),
		store: store,
		maker: map[string]*step{},
	}
	pl.sandbox = sandbox.Policy{Off: p.Sandbox.Off, Writable: p.Sandbox.Writable, Own: lists.Map(pl.env.Own(), resolvedFolder)}
	for _, declared := range p.Steps {
		s := &step{Step: declared}
		s.ports, s.work = declared.Bind()
		pl.steps = append(pl.steps, s)
		for _, kind := range s.ports.Makes {
			pl.maker[kind] = s
		}
	}
	return pl
}

// resolvedFolder follows the links in the path of a folder that need not exist yet, as the sandbox does with all paths.
func resolvedFolder(path string) string {
	if pathname.IsDir(path) {
		return pathname.Resolved(path)
	}
	return filepath.Join(resolvedFolder(filepath.Dir(path)), filepath.Base(path))
}

// newTracker is for what the processes of a step read.
func (p *plan) newTracker() *trace.Tracker {
	return trace.NewTracker(trace.Project{Root: p.env.Root, Own: p.sandbox.Own})
}

func (p *plan) loadResults() {
	for _, s := range p.steps {
		s.result, s.damage = p.store.load(s.name())
		s.verified = false
	}
}

// inputs identifies the artifacts that s reads, by kind.
func (p *plan) inputs(s *step) map[string]string {
	digests := map[string]string{}
	for _, need := range s.ports.Needs {
		if maker := p.maker[need.Kind]; maker != nil && maker.result != nil {
			digests[need.Kind] = maker.result.Outputs[need.Kind]
		}
	}
	return digests
}

// parents lists the steps whose artifacts s reads.
func (p *plan) parents(s *step) []*step {
	var parents []*step
	for _, need := range s.ports.Needs {
		if maker := p.maker[need.Kind]; maker != nil && !slices.Contains(parents, maker) {
			parents = append(parents, maker)
		}
	}
	return parents
}

// ancestors lists, in the pipeline's order, every step that one of these stands on.
func (p *plan) ancestors(of ...*step) []*step {
	found := map[*step]bool{}
	for _, s := range slices.Backward(p.steps) {
		if found[s] || slices.Contains(of, s) {
			for _, parent := range p.parents(s) {
				found[parent] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(p.steps), func(s *step) bool { return !found[s] })
}
