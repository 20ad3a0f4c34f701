package trace

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"covpipe/internal/cause"
	"covpipe/internal/cc/objfile"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/text"
	"covpipe/internal/watch"
)

// ErrSpoiledInput says that a test has changed a file that is another test's input.
var ErrSpoiledInput = errors.New("a test changed another test's input")

// Named is a file that existed before any test ran, and that commands name. Its digest is part of their tests' keys.
type Named struct {
	Digest string
	// Tests counts the tests that name it, and Stdin says that one has it as standard input.
	Tests int
	Stdin bool

	// read says that a test was seen to read it, and writer is the last that was seen to change it.
	read   bool
	writer *Test
}

// Test is a test that has just run.
type Test struct {
	Name string
	// Named lists the files that its command names.
	Named []string
	// Words, unless empty, are those of a command that may start a shell or a script.
	Words []string
	// Log is what its processes noted of their accesses.
	Log []byte
	// Copies, unless empty, is the scratch folder that held copies of its files, and Originals the folder that this stands for.
	Copies, Originals string
	// Locked says that its runner keeps it apart from the tests that share its files.
	Locked bool
}

// Tracker makes the traces of one run of a suite, and checks stored ones. It is safe for concurrent use.
type Tracker struct {
	Project
	// began is before any input was looked at.
	began time.Time
	// inCorpus reports whether a path is the file of a test.
	inCorpus func(path string) bool

	// mu guards what the tests are seen to do with the named files.
	mu    sync.Mutex
	named map[string]*Named

	states memo[Input, string] // by kind and name
	// By a file's path, scripts holds the variables that it names, and bypasses whether it is a program without counters.
	scripts  memo[string, []string]
	bypasses memo[string, bool]
}

// NewTracker takes over the map of named files, whose digests were taken after began.
func NewTracker(p Project, began time.Time, named map[string]*Named, inCorpus func(path string) bool) *Tracker {
	return &Tracker{Project: p, began: began, inCorpus: inCorpus, named: named}
}

// Settle waits until any file that is written gets a date after the tracker's beginning. The clock that dates files moves in steps.
func (t *Tracker) Settle() { time.Sleep(time.Until(t.began.Add(10 * time.Millisecond))) }

// state looks at each input only once. A later change is noticed by the file's date.
func (t *Tracker) state(kind Kind, name string) string {
	return t.states.get(Input{Kind: kind, Name: name}, func(in Input) string { return t.stateOf(in.Kind, in.Name) })
}

// Holds reports whether a test would find all its inputs as it did.
func (t *Tracker) Holds(trace Trace) bool {
	return trace.Changed == "" && !slices.ContainsFunc(trace.Inputs, func(in Input) bool { return t.state(in.Kind, in.Name) != in.State })
}

// touched reports whether a file that was there has been written or removed since the tracker began.
func (t *Tracker) touched(path string) bool {
	info, err := os.Stat(path)
	return err != nil || info.Mode().IsRegular() && watch.FileTouchedSince(path, t.began)
}

// Trace works out what a test depended on. It fails if the test, or one before it, has spoiled the input of another.
func (t *Tracker) Trace(test Test) (trace Trace, err error) {
	log := parseLog(test.Log)
	test.Log = nil // checkUse may keep the test, which then need not hold on to its log.
	trace.Killed = slices.ContainsFunc(log.killed, t.builds)
	for _, name := range lists.SortedSet(append(log.variables, t.scriptVariables(test.Words, log.uses)...)) {
		if t.inherits(name) {
			trace.Inputs = append(trace.Inputs, Input{Variable, name, t.state(Variable, name)})
		}
	}
	var outputs []string
	for _, u := range log.uses {
		if rest, ok := strings.CutPrefix(u.path, test.Copies+"/"); ok && test.Copies != "" {
			if original := filepath.Join(test.Originals, rest); u.missed && !u.written && pathname.IsFile(original) {
				trace.Uncopied = t.portable(original)
			}
			continue
		}
		if strings.Contains(u.path, "/covpipe-scratch-") || !t.tracks(u.path) {
			continue
		}
		if u.read && u.written && !t.touched(u.path) {
			u.written = false // The test opened it for writing, but left it as it was.
		}
		if u.written && !u.read {
			outputs = append(outputs, u.path)
		}
		err = cmp.Or(err, t.checkUse(&test, u))
		t.addUse(&trace, &test, u)
	}
	for _, path := range test.Named {
		if t.named[path] != nil && !slices.Contains(outputs, path) && t.touched(path) {
			trace.Changed = t.portable(path)
		}
	}
	// The order in which a test's processes ran is chance.
	slices.SortFunc(trace.Inputs, func(a, b Input) int { return strings.Compare(a.Name, b.Name) })
	return trace, err
}

func lacksCounters(path string) bool {
	if !objfile.IsProgram(path) {
		return false
	}
	image, err := objfile.ReadImage(path)
	return err == nil && len(image.Counters) == 0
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

// addUse enters in a trace what a test did with one path.
func (t *Tracker) addUse(trace *Trace, test *Test, u *use) {
	name, isDir := t.portable(u.path), pathname.IsDir(u.path)
	if u.read && t.builds(filepath.Base(u.path)) && t.bypasses.get(u.path, lacksCounters) {
		trace.Bypass = name
	}
	switch {
	case u.written && !isDir:
		if !test.Locked {
			trace.Writes = append(trace.Writes, Write{name, u.lookedAt})
		}
		if u.read {
			trace.Changed = name
		}
	case u.written, !u.read && !u.probed && !u.missed:
		// The test made this folder, or the path lies in a folder that the test made.
	case isDir && u.read && (t.holds(u.path) || t.IsDataFolder(u.path)):
		trace.Inputs = append(trace.Inputs, Input{Content, name, t.state(Content, name)})
	case isDir && (u.read || u.probed):
		// Programs look at the folders above them, and make their own with mkdir -p. As inputs, these would run tests again for nothing.
	case t.named[u.path] != nil && slices.Contains(test.Named, u.path) && !t.touched(u.path):
		// The file's digest is in the test's key already.
	case u.read || u.probed:
		kind := Presence
		if u.read {
			kind = Content
		}
		trace.Inputs = append(trace.Inputs, Input{kind, name, t.state(kind, name)})
		if t.touched(u.path) {
			trace.Changed = name
		}
	default:
		trace.Inputs = append(trace.Inputs, Input{Presence, name, watch.Absent})
	}
}

// checkUse stops a run in which one test changes what another is given to read.
// Tests may share a named file that all of them only write, such as their output.
// A file in covpipe's own build tree is not the user's to lose, or to restore.
func (t *Tracker) checkUse(test *Test, u *use) error {
	if u.written && t.inCorpus(u.path) {
		return t.spoiled(test, u.path)
	}
	file := t.named[u.path]
	if file == nil || pathname.Within(u.path, t.Own...) {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if u.written {
		file.writer = test
	}
	file.read = file.read || u.read
	if file.writer == nil {
		return nil
	}
	shared := file.Tests > 1 || !slices.Contains(file.writer.Named, u.path)
	if shared && (file.Stdin || file.read) && !file.writer.Locked && watch.Digest(u.path) != file.Digest {
		return t.spoiled(file.writer, u.path)
	}
	return nil
}

func (t *Tracker) spoiled(writer *Test, path string) error {
	return cause.Errorf(ErrSpoiledInput, "the test %q has changed or removed %s, which is the input of another test; restore that file",
		writer.Name, text.Printable(pathname.Short(t.Root, path)))
}
