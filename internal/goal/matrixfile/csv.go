package matrixfile

import (
	"cmp"
	"slices"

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
		table   = records{in: in, separator: head.separator}
		row     = csvRow{head: head}
		names   []string
		bare    = true // every name so far could be a goal's value
	)
	for table.next() {
		if table.line <= head.line {
			continue
		}
		if err := cmp.Or(row.parse(table.text, table.line), checkSize(table.line, int64(len(names)+1), 0)); err != nil {
			return nil, err
		}
		if bare {
			_, bare = parseMark(row.name)
		}
		names = append(names, string(row.name))
		builder.Add(row.goals)
	}
	if err := table.err(); err != nil || names == nil {
		return nil, cmp.Or(err, errNoTests)
	}
	// Two tests may be numbered 0 and 1.
	if bare && len(names) > 1 && !slices.Equal(names, []string{"0", "1"}) {
		return nil, faultAt(head.line, "the first column holds only 0 and 1 where it should name the tests: add a column of names before it")
	}
	return &File{Matrix: builder.Matrix(), Names: names}, nil
}

// csvRow is one test's row in a spreadsheet.
type csvRow struct {
	marks
	head header
	name []byte
}

func (r *csvRow) parse(record []byte, line int) error {
	head := &r.head
	for column := range head.margin + 1 {
		if r.name, record, _ = cutCell(record, head.separator); column < head.margin && len(r.name) > 0 {
			return faultAt(line, "%s stands to the left of the table", quote(r.name))
		}
	}
	if stray := r.marks.parse(record, head.separator); stray != "" {
		return faultAt(line, "column %d is %s, but the cells of a test are 0 or 1", head.margin+r.width+2, stray)
	}
	if r.width != head.goals {
		return faultAt(line, "the row %s has %s, but the header on line %d names %s: every test needs a 0 or 1 for each goal",
			quote(r.name), text.Count(r.width, "value"), head.line, text.Count(head.goals, "goal"))
	}
	return nil
}
