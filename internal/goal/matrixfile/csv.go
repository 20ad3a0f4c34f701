package matrixfile

import (
	"cmp"
	"slices"
	"strings"

	"covpipe/internal/setcover"
	"covpipe/internal/text"
)

func readCSV(in *lines) (*File, error) {
	head, err := findHeader(in)
	if err != nil {
		return nil, cmp.Or(in.err(), err)
	}
	if err := checkSize(head.line, 0, int64(head.goals)); err != nil {
		return nil, err
	}
	var (
		builder = setcover.NewBuilder(head.goals)
		row     = csvRow{head: head}
		names   []string
	)
	for {
		line, err := in.nextRecord(head.dialect)
		if err != nil {
			return nil, err
		}
		if line == 0 {
			break
		}
		if line <= head.line || !row.split(in.text) {
			continue
		}
		if err := cmp.Or(row.parse(line), checkSize(line, int64(len(names)+1), 0)); err != nil {
			return nil, err
		}
		names = append(names, strings.Clone(row.name()))
		builder.Add(row.marks.goals)
	}
	if names == nil {
		return nil, errNoTests
	}
	isName := func(name string) bool {
		_, isMark := parseMark(name)
		return !isMark
	}
	// Two tests may be numbered 0 and 1.
	if !slices.ContainsFunc(names, isName) && len(names) > 1 && !slices.Equal(names, []string{"0", "1"}) {
		return nil, errorAt(head.line, "the first column holds only 0 and 1 where it should name the tests: "+
			"add a column of names before it")
	}
	return &File{Matrix: builder.Matrix(), Names: names}, nil
}

// csvRow is one test's row in a spreadsheet.
type csvRow struct {
	head  header
	cells []string // the margin, the name, and the values that are not in marks yet
	marks marks
}

// split reports false for an empty row.
func (r *csvRow) split(record []byte) bool {
	// Most rows end in a bare digit for each goal. Reading those in place is ten times faster than splitting them.
	d, start := r.head.dialect, len(record)-2*r.head.goals
	r.marks.reset()
	if start >= 0 && record[start] == d.separator && len(r.marks.addPlain(record[start+1:], d.separator)) == 0 {
		if cells, _ := d.split(record[:start+2]); len(cells) == r.head.margin+2 {
			r.cells = cells[:len(cells)-1]
			return true
		}
	}
	r.marks.reset()
	r.cells, _ = d.split(record)
	return len(r.cells) > 0
}

func (r *csvRow) name() string { return r.cells[r.head.margin] }

// parse reads the values that split left, and checks the row against the header.
func (r *csvRow) parse(line int) error {
	head := &r.head
	if first := slices.IndexFunc(r.cells, func(cell string) bool { return cell != "" }); first >= 0 && first < head.margin {
		return errorAt(line, "%s stands to the left of the table", quote(r.cells[first]))
	}
	if stray := r.marks.add(r.cells[head.margin+1:]); stray != "" {
		return errorAt(line, "column %d is %s, but the cells of a test are 0 or 1", head.margin+r.marks.width+2, stray)
	}
	if r.marks.width != head.goals {
		return errorAt(line, "the row %s has %s, but the header on line %d names %s: every test needs a 0 or 1 for each goal",
			quote(r.name()), text.Count(r.marks.width, "value"), head.line, text.Count(head.goals, "goal"))
	}
	return nil
}
