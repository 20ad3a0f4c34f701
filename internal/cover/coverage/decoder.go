package coverage

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"covpipe/internal/cause"
	"covpipe/internal/cc/build"
	"covpipe/internal/cc/gcov"
	"covpipe/internal/text"
)

// ErrNotes marks a notes file that is missing or cannot be decoded.
var ErrNotes = errors.New("unreadable notes")

// ErrNegativeCount marks a run whose counters cannot be trusted: it left a
// function by a way that the compiler did not foresee, or its threads raced.
var ErrNegativeCount = errors.New("negative count")

// Decoder turns a program's counters into Counts.
type Decoder struct {
	program *build.Program
	table   *Table
	objects []object
	// lines finds a line of the table. Its places, like those of the listings, go by the numbers of sources.
	lines map[gcov.Place]index
	// lastLines holds each source's last line with code.
	lastLines map[int]int
	warnings  []error
	tallies   sync.Pool
	memos     sync.Pool
	// ran says of each object whether a decoded run has counters of it.
	ran []atomic.Bool
}

type object struct {
	// files numbers the sources that the notes name.
	files     []int
	functions []*objectFunction
	// byNumber is indexed as the notes are, and is nil for a function out of scope.
	byNumber []*objectFunction
}

// objectFunction ties one function of one object to the table.
type objectFunction struct {
	gcov.Listing
	function index
	// merged is set for an instance that shares its function with the other instances of its template.
	merged bool
	// These run parallel to the lists of the listing.
	branches, lines, conditions []index
}

// index is a place in one of the table's lists, or omitted.
type index int32

const omitted index = -1

// NewDecoder reads the program's notes and sources, and lays out what is in scope.
func NewDecoder(p *build.Program, s Scope) (*Decoder, error) {
	sources := newSources(p, s)
	d := &Decoder{program: p, objects: make([]object, len(p.Objects)), ran: make([]atomic.Bool, len(p.Objects))}
	release := 0
	for i, o := range p.Objects {
		notes, _, err := readNotes(o)
		if err != nil {
			return nil, err
		}
		release = max(release, notes.Release())
		d.objects[i] = newObject(p, o, notes, sources)
	}
	if err := sources.check(); err != nil {
		return nil, err
	}
	d.layOut(sources, s)
	if len(d.table.Lines) == 0 {
		return nil, sources.nothingInScope()
	}
	d.table.Scope = sources.describe()
	unlinked := sources.unlinkedWarnings()
	d.warnings = slices.Concat(unlinked, sources.warnings(), caseWarnings(d.table, s), toolchainWarnings(p, s, release))
	d.tallies.New = func() any { return newTally(d.table) }
	d.memos.New = func() any { return &reachMemo{known: map[*objectFunction]map[string]*shares{}} }
	return d, nil
}

// Reopen is NewDecoder for a program whose table was laid out earlier.
func Reopen(p *build.Program, s Scope, then *Table) (*Decoder, error) {
	d, err := NewDecoder(p, s)
	if err != nil {
		return nil, err
	}
	if now := d.table; !slices.Equal(now.Branches, then.Branches) || !slices.Equal(now.Lines, then.Lines) ||
		!slices.Equal(now.Conditions, then.Conditions) {
		return nil, errors.New("the sources' exclusion markers have changed since the coverage was measured; run the whole pipeline again")
	}
	return d, nil
}

func readNotes(o build.Object) (*gcov.Notes, []byte, error) {
	data, err := os.ReadFile(o.Notes)
	if err != nil {
		return nil, nil, cause.Errorf(ErrNotes, "%w", err)
	}
	notes, err := gcov.ReadNotes(data)
	if err != nil {
		return nil, nil, cause.Errorf(ErrNotes, "%s: %w", text.Printable(o.Notes), err)
	}
	return notes, data, nil
}

func newObject(p *build.Program, o build.Object, notes *gcov.Notes, sources *sources) object {
	dir := o.Dir
	if filepath.IsAbs(notes.Dir) {
		dir = notes.Dir
	}
	var made object
	for _, name := range notes.Files {
		made.files = append(made.files, sources.number(dir, name))
	}
	for _, listing := range notes.List(p.Compiler.Family, made.files) {
		fn := &objectFunction{Listing: listing}
		made.functions = append(made.functions, fn)
		made.byNumber = slices.Grow(made.byNumber, listing.Function+1-len(made.byNumber))[:listing.Function+1]
		made.byNumber[listing.Function] = fn
	}
	return made
}

// Table lists what is in scope. It must not be changed.
func (d *Decoder) Table() *Table { return d.table }

// Warnings name what makes the figures less sure.
func (d *Decoder) Warnings() []error { return d.warnings }

// DecodeInto works out what one run reached, and reuses the space of counts for it. It is safe for concurrent use.
func (d *Decoder) DecodeInto(counts *Counts, p gcov.Profile) error {
	t := d.tallies.Get().(*tally)
	defer d.tallies.Put(t)
	defer t.drain(counts)
	return d.solveEach(&t.solution, p, t.addRun)
}

// solveEach visits each function in scope that a run entered, with its counts in s.
func (d *Decoder) solveEach(s *gcov.Solution, p gcov.Profile, visit func(*objectFunction) error) error {
	for len(p) > 0 {
		record, rest, err := p.Next()
		if err != nil {
			return err
		}
		p = rest
		if record.Object >= uint64(len(d.objects)) {
			return gcov.ErrProfile
		}
		if ran := &d.ran[record.Object]; !ran.Load() {
			ran.Store(true)
		}
		functions := d.objects[record.Object].byNumber
		if record.Function >= uint64(len(functions)) || functions[record.Function] == nil {
			continue
		}
		fn := functions[record.Function]
		if err := s.Solve(&fn.Listing, record); err != nil {
			return err
		}
		if err := visit(fn); err != nil {
			return err
		}
	}
	return nil
}

func (t *tally) addRun(fn *objectFunction) error {
	s := &t.solution
	t.functions.add(fn.function, s.Calls())
	for i, at := range fn.branches {
		branch := &fn.Branches[i]
		taken := s.Taken(branch)
		if taken == 0 {
			continue
		}
		if taken < 0 {
			return fn.negative(branch)
		}
		t.branches.add(at, taken)
		if at != omitted && s.Prints100(branch) {
			t.taken100.Set(uint(at))
		}
	}
	for i, at := range fn.conditions {
		if s.Covers(&fn.Conditions[i]) {
			t.conditions.add(at, 1)
		}
	}
	for i, at := range fn.lines {
		t.lines.add(at, s.Runs(&fn.Lines[i]))
	}
	return nil
}

func (fn *objectFunction) negative(b *gcov.Branch) error {
	return fmt.Errorf("%w on line %d, in %s", ErrNegativeCount, b.Line, readableName(fn.Name))
}
