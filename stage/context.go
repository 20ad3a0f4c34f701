package stage

import (
	"context"
	"io"
	"io/fs"
	"strings"
)

// Context is all that a running step may use.
type Context struct {
	context.Context
	Env
	Engine
	*Outcome

	// Stage is the name of the step's stage.
	Stage string
	// Dir is a new folder that is kept, where it is, as the step's result.
	Dir string
	// Previous is the folder of the step's last result, or empty. It may save work, but must not change the result.
	Previous string
	// Cache is the stage's own folder, which outlives its results.
	Cache string
	// Scratch is removed when the step ends.
	Scratch string

	// Inputs identifies each of the step's input artifacts, by kind.
	Inputs map[string]string
	// Disputed says why a later step found the step's last result wrong, if one did.
	// The step should then work in its most careful way. DisputedIn is the folder of the later step's artifacts.
	Disputed, DisputedIn string

	Jobs  int
	Force bool
	// ShardCommand runs a slice of this step on behalf of this run, given "I/N" as a last argument.
	ShardCommand []string
}

// Engine is what the engine does for a running step.
type Engine interface {
	// About describes the pipeline. A step that asks is stale once the answer changes.
	About() About
	// Publish adds a file to the output folder, now and whenever the step is found fresh.
	Publish(name string, mode fs.FileMode, write func(io.Writer) error) error
	// PublishCopy is Publish for the content of a file.
	PublishCopy(name string, mode fs.FileMode, original string) error
	// Progress and Status show how a long step is doing. They are safe for concurrent use.
	Progress(done, total int)
	Status(text string)
}

// About is what a report says of the pipeline beyond its artifacts.
type About struct {
	Name, Output string
	// Settings and Warnings are those of the results that the step stands on.
	Settings []Setting
	Warnings []string
}

// Setting is an option with which a result was made.
type Setting struct{ Stage, Option, Value string }

// Outcome is what a step has to say of its result. The engine stores it, and
// acts on it again whenever the step is found fresh.
type Outcome struct {
	// These are filled by Watch, WatchVariables and Guard.
	Watched, Variables, Guarded []string
	// Identity stands for the step's artifacts where their bytes differ between
	// equal runs. Later steps stay fresh for as long as it stays the same.
	Identity string
	// Provisional says why the result serves this run only, as in "2 tests timed out".
	Provisional string
	// Summary is shown on standard output when the pipeline ends.
	Summary strings.Builder
	// Rejection lets the pipeline finish, and then makes it fail for this reason.
	Rejection string
	// Disputes says, by kind of input artifact, why the step found it wrong. The engine
	// has the artifact made again, once in a run, and goes on from there. It cannot
	// do so if the maker was not chosen, so the step's result must hold without that.
	Disputes map[string]string
}

// Watch makes the result depend on files, and on all that is below folders. They
// need not exist. One that is written while the step runs leaves the result stale,
// even if it is restored.
func (o *Outcome) Watch(paths ...string) { o.Watched = append(o.Watched, paths...) }

// WatchVariables makes the result depend on variables of covpipe's environment, set or not.
func (o *Outcome) WatchVariables(names ...string) { o.Variables = append(o.Variables, names...) }

// Guard names files outside Dir that are part of the result, and must stay as they are.
func (o *Outcome) Guard(paths ...string) { o.Guarded = append(o.Guarded, paths...) }
