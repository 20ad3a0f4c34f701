// Package impact finds the tests that a change of the project can affect, from
// what an earlier measurement stored. It may name too many, but never too few:
// an edit inside a function's body concerns the tests that entered the function,
// and whatever cannot be placed so concerns all of them.
package impact

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"iter"
	"os"
	"regexp"
	"slices"
	"strings"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/gcov"
	"covpipe/internal/cc/record"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
)

// Baseline is the project as it was measured. Its paths are relative to the root.
type Baseline struct {
	Sources []Source
	// Objects holds the signature of each function of each object. Functions are numbered straight through them.
	Objects []Object
	Files   Inventory
	// Readers lists the tests that name or read each file or folder. Any test may read one whose list is empty.
	// Those that only list a folder stand under its name with a slash, and Listings identifies the names in it.
	Readers  map[string][]int32
	Listings map[string]string

	// Imprecise says why the counters do not show which tests entered a function. It is empty if they do.
	Imprecise string
	// LeftEarly identifies the profiles of tests that left a function without returning, as exit
	// and exceptions do. Clang then shows no count for some of the functions that were under way.
	LeftEarly map[uint64]bool
	// Setup identifies all that decided the results except the sources, and is empty if that is not known.
	// Scope names the folder of the cache that holds them.
	Setup, Scope string
}

// Source is a file that the compiler read.
type Source struct {
	Path string
	// Text is nil if the file changed between the build and the measurement.
	Text []byte
	// Starts holds where functions begin, and Code the lines that they have code on.
	Starts, Code []Place
}

// Place ties a function to a line.
type Place struct{ Line, Function int }

// Object is a translation unit.
type Object struct {
	// First is the number of its first function.
	First      int
	Signatures []uint64
}

// Describe reads the sources and the functions of a build.
func Describe(ctx context.Context, program *build.Program) (*Baseline, error) {
	b := &Baseline{Imprecise: imprecision(program)}
	for _, path := range program.Files() {
		s := Source{Path: pathname.Rel(program.Root, path)}
		if text, err := os.ReadFile(path); err == nil && record.DigestBytes(text) == program.Digests[path] {
			s.Text = text
		}
		b.Sources = append(b.Sources, s)
	}
	sources, functions := newSourceFinder(program), 0
	for _, o := range program.Objects {
		notes, numbers, err := sources.read(o)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
		object := Object{First: functions}
		for _, f := range notes.Summaries() {
			object.Signatures = append(object.Signatures, f.Signature)
			b.place(f, functions, numbers)
			functions++
		}
		b.Objects = append(b.Objects, object)
	}
	return b, nil
}

// startup matches the functions in which compilers construct and destroy a unit's globals.
// Their lines are spread over the file, and an edit of a body does not change what they do.
var startup = regexp.MustCompile(`^(_GLOBAL__|__cxx_global_|__tcf_|__tls_init|_Z\d+__static_initialization_and_destruction)`)

func (b *Baseline) place(f gcov.Summary, function int, numbers []int) {
	if startup.MatchString(f.Name) {
		return
	}
	if n := numbers[f.Start.File]; n != gcov.Unwanted {
		b.Sources[n].Starts = append(b.Sources[n].Starts, Place{f.Start.Line, function})
	}
	for _, line := range slices.Compact(f.Lines) {
		if n := numbers[line.File]; n != gcov.Unwanted {
			b.Sources[n].Code = append(b.Sources[n].Code, Place{line.Line, function})
		}
	}
}

// imprecision allows for what an optimiser does: it can fold a small function into its callers before it is counted.
func imprecision(program *build.Program) string {
	if program.Setup == "" {
		return "covpipe did not see how the objects were compiled"
	}
	for _, u := range program.Units {
		level := "-O0"
		for _, word := range slices.Concat(u.Flags, u.Coverage) {
			if strings.HasPrefix(word, "-O") {
				level = word
			}
		}
		if level != "-O0" {
			return "the program is built with " + level + ", which can hide a call"
		}
	}
	return ""
}

// sourceFinder tells which of a program's Files a name in the notes is.
type sourceFinder struct {
	byTarget map[string]int
	targets  map[string]string
}

func newSourceFinder(program *build.Program) sourceFinder {
	f := sourceFinder{map[string]int{}, map[string]string{}}
	for i, path := range program.Files() {
		f.byTarget[pathname.Resolved(path)] = i
	}
	return f
}

// read returns an object's notes, and for each of their files its index or gcov.Unwanted.
func (f sourceFinder) read(o build.Object) (*gcov.Notes, []int, error) {
	notes, err := gcov.ReadNotesFile(o.Notes)
	if err != nil {
		return nil, nil, err
	}
	numbers := make([]int, len(notes.Files))
	for i, name := range notes.Files {
		path := pathname.Abs(cmp.Or(notes.Dir, o.Dir), name)
		if f.targets[path] == "" {
			f.targets[path] = pathname.Resolved(path)
		}
		number, known := f.byTarget[f.targets[path]]
		if !known {
			number = gcov.Unwanted
		}
		numbers[i] = number
	}
	return notes, numbers, nil
}

// functionsOf returns the functions that hold the code of a body.
// It returns none unless one of them begins in the head, since the body may otherwise not be a function at all.
func (s *Source) functionsOf(head, body []token) []int {
	open, end := body[0].line, body[len(body)-1].line
	// A macro such as TEST_P puts functions of its own on the line of the head, so that line counts only if the body has code on it.
	inside := functionsOn(s.Code, open+1, end)
	starting := functionsOn(s.Starts, head[0].line, open)
	if body[1].line == open {
		inside = append(functionsOn(s.Code, open, end), starting...)
	}
	if !slices.ContainsFunc(starting, func(function int) bool { return slices.Contains(inside, function) }) {
		return nil
	}
	return inside
}

func functionsOn(places []Place, first, last int) []int {
	var functions []int
	for _, p := range places {
		if first <= p.Line && p.Line <= last {
			functions = append(functions, p.Function)
		}
	}
	return lists.SortedSet(functions)
}

// mentions reports whether any source may hold the word.
func (b *Baseline) mentions(word string) bool {
	pattern := regexp.MustCompile(regexp.QuoteMeta(word) + `\b`)
	return slices.ContainsFunc(b.Sources, func(s Source) bool { return s.Text == nil || pattern.Match(s.Text) })
}

func (b *Baseline) source(path string) *Source {
	if i := slices.IndexFunc(b.Sources, func(s Source) bool { return s.Path == path }); i >= 0 {
		return &b.Sources[i]
	}
	return nil
}

// number returns the number of a record's function, or -1.
func (b *Baseline) number(r gcov.Record) int {
	if r.Object >= uint64(len(b.Objects)) || r.Function >= uint64(len(b.Objects[r.Object].Signatures)) {
		return -1
	}
	return b.Objects[r.Object].First + int(r.Function)
}

func profileID(p gcov.Profile) uint64 {
	sum := sha256.Sum256(p)
	return binary.LittleEndian.Uint64(sum[:])
}

func records(p gcov.Profile) iter.Seq2[gcov.Record, error] {
	return func(yield func(gcov.Record, error) bool) {
		for len(p) > 0 {
			next, rest, err := p.Next()
			if !yield(next, err) || err != nil {
				return
			}
			p = rest
		}
	}
}
