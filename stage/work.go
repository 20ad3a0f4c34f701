package stage

import (
	"context"

	"covpipe/internal/pathname"
)

// Work is what a step does.
//
// A result depends on the step's options, its input artifacts, its Facts, and
// what it watches or asks of the pipeline through its Context. The engine records
// each of these, and a step is given no other way to learn about the pipeline.
type Work struct {
	Run func(*Context) error
	// RunShard, if set, does one slice of the work for --shard. It makes no
	// artifact: it fills the stage's cache, where Run finds the work done.
	RunShard func(*Context, Shard) error
	// Facts, if set, names what else the result depends on, such as the compiler.
	// It is called to tell whether the step is fresh, so it must be quick.
	Facts func(context.Context, Env) (map[string]string, error)
	// Reads names the user's files that the step needs, which thus must not be published ones.
	Reads []string

	// Always marks work that only another tool can judge, as only a build tool
	// knows what to compile. It is done on every run, and counts as fresh if it
	// makes the same artifacts again. Where it may not run, as for `covpipe status`,
	// it is judged like any other step.
	Always bool
	// Pinned marks a result that holds absolute paths, and so is stale once the project moves.
	Pinned bool
	// Removes marks work that cleans up. It makes no result, and is done on every run.
	Removes Removal
}

// Removal is what the engine removes before it runs a step that cleans up.
type Removal int

// Each removal includes those before it.
const (
	Nothing Removal = iota
	// Leftovers are the published files that no current result stands behind.
	Leftovers
	// Everything is all results and caches.
	Everything
)

// Shard is slice Index (from 1) of Of. The zero value is the whole.
type Shard struct{ Index, Of int }

// Env is where a pipeline runs. Its paths are absolute.
type Env struct {
	Root string
	// Store is covpipe's own folder in the workdir, the rest of which may be the user's.
	Store  string
	output string
}

// NewEnv is for the engine.
func NewEnv(root, store, output string) Env { return Env{Root: root, Store: store, output: output} }

// Abs resolves a path from the pipeline file.
func (e Env) Abs(path string) string { return pathname.Abs(e.Root, path) }

// Rel spells a path from the root if it lies below it.
func (e Env) Rel(path string) string { return pathname.Short(e.Root, path) }

// Own lists the folders that covpipe writes to, which are no part of the user's project.
func (e Env) Own() []string {
	if pathname.Within(e.Root, e.output) {
		return []string{e.Store}
	}
	return []string{e.Store, e.output}
}
