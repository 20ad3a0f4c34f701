package gcov

import (
	"fmt"
	"math"
	"os"
)

// Notes holds the flow graphs of one object file.
type Notes struct {
	// Dir is where the compiler ran, if the notes say.
	Dir string
	// Files are the sources as the compiler spelled them.
	Files []string

	version   version
	stamp     uint32
	functions []function
}

// identity ties a function's counters to its notes.
type identity struct{ number, lineChecksum, graphChecksum uint32 }

func (r *reader) identity() identity { return identity{r.word(), r.word(), r.word()} }

type function struct {
	identity      identity
	name          string
	artificial    bool
	file          int
	line, endLine int

	blocks   int
	arcs     []arc // in the order of their counters
	counters int
	runs     []run
	// decisions is empty unless the function was compiled with -fcondition-coverage.
	decisions []decision
}

// Every flow graph starts with these two blocks.
const (
	entryBlock = 0
	exitBlock  = 1
)

type arc struct {
	from, to int32
	flags    uint32
}

const (
	// arcOnTree has no counter; its count follows from the others.
	arcOnTree = 1 << iota
	// arcFake stands for a call that may not return.
	arcFake
	arcFallThrough
)

func (a arc) is(flag uint32) bool { return a.flags&flag != 0 }

// run is the lines that a block has in one file before it moves on to another.
type run struct {
	block int32
	file  int
	lines []uint32
}

// Counters is the number of arc counters that the object has.
func (n *Notes) Counters() int {
	total := 0
	for i := range n.functions {
		total += n.functions[i].counters
	}
	return total
}

// Release is the major version of the GCC whose format the notes claim.
func (n *Notes) Release() int { return n.version.major() }

// ReadNotes decodes a .gcno file. A version newer than NewestGCC is read as that one.
func ReadNotes(data []byte) (*Notes, error) {
	p := notesParser{Notes: &Notes{}, fileIndex: map[string]int{}}
	if err := p.parse(data); err != nil {
		return nil, fmt.Errorf("the notes file is %w", err)
	}
	return p.Notes, nil
}

// ReadNotesFile decodes the .gcno file at path.
func ReadNotesFile(path string) (*Notes, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	notes, err := ReadNotes(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return notes, nil
}

type notesParser struct {
	*Notes
	fileIndex map[string]int
}

// preamble reads a notes file up to its first record.
func (n *Notes) preamble(r *reader) (err error) {
	n.version, n.stamp, err = r.header(notesMagic)
	if err != nil {
		return err
	}
	if !n.version.classic() {
		n.Dir = string(r.text())
		r.word() // whether blocks that never ran are marked
	}
	if r.short {
		return fmt.Errorf("%w: it ends within its header", ErrTruncated)
	}
	return nil
}

func (p *notesParser) parse(data []byte) error {
	r := reader{data: data}
	if err := p.preamble(&r); err != nil {
		return err
	}
	ended := false
	for len(r.data) > 0 && !ended {
		offset := len(data) - len(r.data)
		tag := r.word()
		body := r.body(r.word())
		if r.short {
			return fmt.Errorf("%w: it ends within the record at byte %d", ErrTruncated, offset)
		}
		ended = tag == tagEnd
		if !p.record(tag, &body) || body.short || ended && len(r.data) > 0 {
			return fmt.Errorf("%w: the record at byte %d makes no sense", ErrDamaged, offset)
		}
	}
	if !ended && !p.mayEndHere() {
		return fmt.Errorf("%w: its last records are missing", ErrTruncated)
	}
	for i := range p.functions {
		// Nearly every block has an arc, which bounds all that is sized by blocks.
		if f := &p.functions[i]; len(f.arcs) == 0 || f.blocks > 2*len(f.arcs)+64 {
			return fmt.Errorf("%w: the flow graph of %q is incomplete", ErrDamaged, f.name)
		}
	}
	return nil
}

// mayEndHere reports whether notes without an end mark can be whole. GCC writes
// none, but it gives every function a line.
func (p *notesParser) mayEndHere() bool {
	if p.version.classic() {
		return false
	}
	if len(p.functions) == 0 {
		return true
	}
	last := &p.functions[len(p.functions)-1]
	return len(last.runs) > 0 || last.artificial && len(last.arcs) > 0
}

// record reads one record, and reports whether it made sense.
func (p *notesParser) record(tag uint32, r *reader) bool {
	if tag == tagFunction {
		p.function(r)
		return true
	}
	if tag != tagBlocks && tag != tagArcs && tag != tagLines && tag != tagDecisions {
		return true
	}
	if len(p.functions) == 0 {
		return false
	}
	f := &p.functions[len(p.functions)-1]
	if tag == tagBlocks {
		return p.blocks(f, r)
	}
	if tag == tagDecisions {
		return f.readDecisions(r)
	}
	block := r.word()
	if block >= uint32(f.blocks) {
		return false
	}
	if tag == tagArcs {
		return f.readArcs(int32(block), r)
	}
	return p.lines(f, int32(block), r)
}

func (p *notesParser) function(r *reader) {
	f := function{identity: r.identity(), name: string(r.text())}
	if !p.version.classic() {
		f.artificial = r.word() != 0
	}
	f.file, f.line = p.file(r.text()), int(r.word())
	if !p.version.classic() {
		r.word() // the column
		f.endLine = int(r.word())
	}
	p.functions = append(p.functions, f)
}

func (p *notesParser) file(name []byte) int {
	index, known := p.fileIndex[string(name)]
	if !known {
		index = len(p.Files)
		p.Files = append(p.Files, string(name))
		p.fileIndex[p.Files[index]] = index
	}
	return index
}

func (p *notesParser) blocks(f *function, r *reader) bool {
	count := uint32(len(r.data) / 4)
	if !p.version.classic() {
		count = r.word()
	}
	if f.blocks != 0 || count <= exitBlock || count > math.MaxInt32 {
		return false
	}
	f.blocks = int(count)
	return true
}

func (f *function) readArcs(from int32, r *reader) bool {
	for len(r.data) > 0 {
		to, flags := r.word(), r.word()
		if to >= uint32(f.blocks) {
			return false
		}
		f.arcs = append(f.arcs, arc{from, int32(to), flags})
		if flags&arcOnTree == 0 {
			f.counters++
		}
	}
	return true
}

// lines reads line numbers. A zero is followed by the next file's name, or by an empty one at the end.
func (p *notesParser) lines(f *function, block int32, r *reader) bool {
	for {
		if line := r.word(); line != 0 {
			if len(f.runs) == 0 || f.runs[len(f.runs)-1].block != block {
				return false
			}
			last := &f.runs[len(f.runs)-1]
			last.lines = append(last.lines, line)
		} else if name := r.text(); len(name) > 0 {
			f.runs = append(f.runs, run{block: block, file: p.file(name)})
		} else {
			return true
		}
	}
}
