package stage

import (
	"context"
	"io"
	"io/fs"

	"covpipe/internal/pathname"
)

// Work is what a step does.
type Work struct {
	Run func(*Context) error
	// Facts, if set, names what else the result depends on, such as the compiler.
	// It is called to tell whether the step is fresh, so it must be quick.
	Facts func(context.Context, Env) (map[string]string, error)
	// Reads names the user's files that the step needs, which thus must not be published ones.
	Reads []string

	// Tidies marks work that makes no result, and so is done on every run.
	Tidies bool
	// Wipes marks work that removes the results of other steps.
	Wipes bool
	// Sharded marks the work that --shard slices. A slice makes no artifact.
	Sharded bool
	// Pinned marks results that hold absolute paths, so they are stale once the project moves.
	Pinned bool
	// Opaque marks results whose bytes differ between equal runs. Their fingerprint stands for them.
	Opaque bool
	// Generates marks work that writes some of the files that it watches. For any
	// other, a file that changes while it runs leaves the result stale.
	Generates bool
}

// Env is where a pipeline runs. Its paths are absolute.
type Env struct {
	Name, Root, Output string
	// Store is covpipe's own folder in the workdir, the rest of which may be the user's.
	Store string
	// Warnings say which inputs are used though their stages are stale.
	Warnings []string
}

// Abs resolves a path from the pipeline file.
func (e Env) Abs(path string) string { return pathname.Abs(e.Root, path) }

// Rel spells a path from the root if it lies below it.
func (e Env) Rel(path string) string { return pathname.Short(e.Root, path) }

// Own lists the folders that covpipe writes to, which are no part of the user's project.
func (e Env) Own() []string {
	if pathname.Within(e.Root, e.Output) {
		return []string{e.Store}
	}
	return []string{e.Store, e.Output}
}

// Shard is slice Index (from 1) of Of. The zero value is the whole.
type Shard struct{ Index, Of int }

// Setting is an option with which a result was made.
type Setting struct{ Stage, Option, Value string }

// Context is all that a running step may use.
type Context struct {
	context.Context
	Env
	Engine

	// Dir is a new folder that is kept, where it is, as the step's result.
	Dir string
	// Cache is the stage's own folder, which outlives its results.
	Cache string
	// Scratch is removed when the step ends.
	Scratch string

	Jobs  int
	Force bool
	Shard Shard
	// ShardCommand runs a slice of this step on behalf of this run, given "I/N" as a last argument.
	ShardCommand []string
}

// Engine is what the engine does for a running step.
type Engine interface {
	// Watch makes outside files part of the step's fingerprint. They need not exist.
	Watch(paths ...string)
	// Guard names files that are part of the result, and must stay as they are.
	Guard(paths ...string)
	// Identify adds to the fingerprint of an Opaque result what only the work could find out.
	Identify(identity string)
	// Digest identifies one of the step's inputs.
	Digest(kind string) string
	// Settings lists the options of the results that the step stands on.
	Settings() []Setting

	// Publish adds a file to the output folder, now and whenever the step is found fresh.
	Publish(name string, mode fs.FileMode, write func(io.Writer) error) error
	// Stdout takes results for the terminal. They too are repeated when the step is fresh.
	Stdout() io.Writer
	// Reject lets the pipeline finish, and then makes it fail for this reason.
	Reject(reason string)

	// Progress and Status show how a long step is doing. They are safe for concurrent use.
	Progress(done, total int)
	Status(text string)

	// Clean removes what is left over or, with all, everything that covpipe wrote.
	Clean(all bool) error
}
