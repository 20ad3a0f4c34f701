package trace

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"covpipe/internal/pathname"
	"covpipe/internal/sandbox"
	"covpipe/internal/watch"
)

// Tracker makes the traces of one run, and checks stored ones. It is safe for concurrent use.
type Tracker struct {
	Project
	// began is before any input was looked at.
	began time.Time
	// states is by kind and name. Each input is looked at only once, and a later change is noticed by the file's date.
	states memo[Input, string]
	// scripts holds, by a file's path, what it leads to if it is a script.
	scripts memo[string, script]
}

// NewTracker is called before the processes whose traces it makes have started.
func NewTracker(p Project) *Tracker { return &Tracker{Project: p, began: time.Now()} }

// Settle waits until any file that is written gets a date after the tracker's beginning. The clock that dates files moves in steps.
func (t *Tracker) Settle() { time.Sleep(time.Until(t.began.Add(10 * time.Millisecond))) }

func (t *Tracker) state(in Input) string {
	return t.states.get(Input{Kind: in.Kind, Name: in.Name}, t.stateOf)
}

// Stale names the inputs that are no longer as a trace has them.
func (t *Tracker) Stale(trace Trace) (names []string) {
	if trace.Changed != "" {
		names = append(names, t.Show(Input{Name: trace.Changed}))
	}
	for _, in := range trace.Inputs {
		if t.state(in) != in.State {
			names = append(names, t.Show(in))
		}
	}
	return slices.Compact(names)
}

// Holds reports whether a process would find all its inputs as it did.
func (t *Tracker) Holds(trace Trace) bool { return len(t.Stale(trace)) == 0 }

// OfTest works out what a test depended on. Its command may be a shell's, and name variables.
func (t *Tracker) OfTest(log sandbox.Log, command []string) Trace {
	variables := variablesIn(strings.Join(command, " "))
	trace, inputs := t.read(log, t.tracks, func(a sandbox.Access, kind Kind) []Input {
		inputs := []Input{{Kind: kind, Name: t.portable(a.Name)}}
		if len(command) == 0 || a.Kind != sandbox.Read && a.Kind != sandbox.Ran {
			return inputs
		}
		s := t.scripts.get(t.Layer.Find(a.Name), readScript)
		variables = append(variables, s.variables...)
		if filepath.IsAbs(s.interpreter) && t.tracks(s.interpreter) {
			inputs = append(inputs, Input{Name: t.portable(s.interpreter)})
		}
		return inputs
	})
	for _, a := range log {
		if a.Kind == sandbox.Variable {
			variables = append(variables, a.Name)
		}
	}
	for _, name := range variables {
		if t.inherits(name) {
			inputs[Input{Kind: Variable, Name: name}] = true
		}
	}
	return t.complete(trace, inputs)
}

// OfBuild works out what a build depended on. A build tool goes by the dates of files that it does not open,
// so their content counts. Outside the project the date is enough.
func (t *Tracker) OfBuild(log sandbox.Log) Trace {
	tracks := func(path string) bool { return !pathname.Within(path, t.Own...) && !isCache(path) }
	return t.complete(t.read(log, tracks, func(a sandbox.Access, kind Kind) []Input {
		switch {
		case a.Kind != sandbox.Probed && a.Kind != sandbox.Read && a.Kind != sandbox.Ran, pathname.IsDir(a.Name):
		case pathname.Within(a.Name, t.Root):
			kind = Content
		default:
			kind = Date
		}
		return []Input{{Kind: kind, Name: t.portable(a.Name)}}
	}))
}

// kinds says what each kind of access tells of a file.
var kinds = map[sandbox.Kind]Kind{
	sandbox.Probed: Presence, sandbox.Made: Presence, sandbox.Moved: Whole,
	sandbox.Read: Content, sandbox.Ran: Content, sandbox.Listed: Content,
}

// read gathers the inputs of the accesses in a log, but for those to what the processes had written themselves.
func (t *Tracker) read(
	log sandbox.Log, tracks func(path string) bool, inputsOf func(sandbox.Access, Kind) []Input,
) (Trace, map[Input]bool) {
	var trace Trace
	inputs, written := map[Input]bool{}, map[string]bool{}
	for _, a := range log {
		kind, tells := kinds[a.Kind]
		switch {
		case a.Kind == sandbox.Unseen:
			inputs[Input{Kind: Whole, Name: t.portable(t.Root)}] = true
		case !tells && a.Kind != sandbox.Overwrote, !tracks(a.Name), isBelowAny(a.Name, written):
			continue
		case kind == Presence && slices.Contains(sandbox.Temporary(), a.Name):
			continue
		case a.Kind == sandbox.Overwrote:
			written[a.Name] = true
		case a.Kind == sandbox.Made && !a.Found && !exists(t.Layer.Find(a.Name)):
			written[a.Name] = true
			// The name of a temporary file is chance.
			tells = !slices.Contains(sandbox.Temporary(), filepath.Dir(a.Name))
		case a.Found && !exists(a.Name):
			trace.Changed = t.portable(a.Name)
		}
		if tells {
			for _, in := range inputsOf(a, kind) {
				inputs[in] = true
			}
		}
	}
	return trace, inputs
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isBelowAny(path string, set map[string]bool) bool {
	for ; len(path) > 1 && len(set) > 0; path = filepath.Dir(path) {
		if set[path] {
			return true
		}
	}
	return false
}

// complete adds inputs to a trace, with their states. They are sorted, since the order in which processes run is chance.
func (t *Tracker) complete(trace Trace, inputs map[Input]bool) Trace {
	byName := func(a, b Input) int { return cmp.Or(strings.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind)) }
	for _, in := range slices.SortedFunc(maps.Keys(inputs), byName) {
		if in.Kind == Presence && inputs[Input{Kind: Content, Name: in.Name}] {
			continue
		}
		in.State = t.state(in)
		trace.Inputs = append(trace.Inputs, in)
		if in.Kind != Variable && t.isTouched(in) {
			trace.Changed = in.Name
		}
	}
	return trace
}

// isTouched reports whether an input has been written since the tracker began, even if it was then restored.
func (t *Tracker) isTouched(in Input) bool {
	path := t.Path(in.Name)
	return in.State != watch.Absent && watch.FileTouchedSince(path, t.began) && pathname.IsFile(path)
}

// A memo remembers what a function gave for each key. It is safe for concurrent use.
type memo[K comparable, V any] struct{ known sync.Map }

func (m *memo[K, V]) get(key K, compute func(K) V) V {
	value, ok := m.known.Load(key)
	if !ok {
		value, _ = m.known.LoadOrStore(key, compute(key))
	}
	return value.(V)
}
