package matrixfile

import (
	"regexp"
	"slices"
)

var separatorLine = regexp.MustCompile(`^(?i)"?sep=(.)"?[,;\t]*$`)

// header is the row that names the goals, and with it the layout of the table.
type header struct {
	line    int
	dialect dialect
	margin  int // the empty columns to the left of the names
	goals   int
}

// shape is what one of a spreadsheet's first rows looks like.
type shape struct {
	line   int
	margin int // the empty cells that it starts with
	width  int // up to its last cell with something in it
	// What the filled cells after the first one hold.
	zeros, ones, words int
	// unordered is set unless they are numbers that ascend, the last of which is highest.
	unordered bool
	highest   int64
}

// findHeader looks at the first rows, and consumes no line but one that names the separator.
func findHeader(in *lines) (header, error) {
	sample := in.peek(sampleLines)
	if len(sample) == 0 {
		return header{}, errNoTests
	}
	candidates := []byte(separators)
	if named := separatorLine.FindSubmatch(sample[0]); named != nil {
		candidates = named[1][:1]
		in.next()
	}
	// The right separator is the one that yields the most zeros and ones or, failing that, cells.
	var (
		head header
		rows []shape
	)
	most := []int{-1}
	for _, separator := range candidates {
		d := newDialect(separator)
		shapes, count := preview(in.peeked(), d), []int{0, 0}
		for _, row := range shapes {
			count[0] += row.marks()
			count[1] += row.words
		}
		if slices.Compare(count, most) > 0 {
			head.dialect, rows, most = d, shapes, count
		}
	}
	err := head.locate(rows)
	return head, err
}

// preview describes the rows with content, up to the first error.
func preview(in *lines, d dialect) []shape {
	var shapes []shape
	for line, _ := in.nextRecord(d); line > 0; line, _ = in.nextRecord(d) {
		row := shape{line: line}
		cells, _ := d.split(in.text)
		for column, cell := range cells {
			row.add(column, cell)
		}
		if row.width > 0 {
			shapes = append(shapes, row)
		}
	}
	return shapes
}

func (s *shape) add(column int, cell string) {
	if cell == "" {
		return
	}
	if s.width == 0 {
		s.margin, s.width, s.highest = column, column+1, -1
		return
	}
	switch one, isMark := parseMark(cell); {
	case !isMark:
		s.words++
	case one:
		s.ones++
	default:
		s.zeros++
	}
	number, _, isNumber := cutNumber([]byte(cell))
	s.unordered = s.unordered || !isNumber || number <= s.highest
	s.width, s.highest = column+1, number
}

func (s *shape) marks() int { return s.zeros + s.ones }

func (s *shape) hasGaps() bool { return 1+s.marks()+s.words < s.width-s.margin }

// isTest tells a test, even one with a stray value, from a header that numbers its goals.
func (s *shape) isTest() bool {
	return s.words == 0 || s.zeros > 1 || s.ones > 1 || s.unordered && s.marks() >= s.words
}

// usualWidth is the width that most of the tests have.
func usualWidth(rows []shape) int {
	counts, usual := map[int]int{}, 0
	for _, row := range rows {
		if row.marks() > 0 && row.isTest() {
			counts[row.width]++
			if counts[row.width] >= counts[usual] {
				usual = row.width
			}
		}
	}
	return usual
}

// locate takes for the header the first row that is as wide as the tests.
// What stands above it is a title.
func (h *header) locate(rows []shape) error {
	width := max(2, usualWidth(rows))
	at := slices.IndexFunc(rows, func(row shape) bool { return row.width >= width })
	switch {
	case len(rows) == 0:
		return errNoTests
	case at < 0:
		return errorAt(rows[0].line, "no header with a column of test names and a column for each goal: "+
			"separate the cells by commas, semicolons or tabs")
	case at > 0 && rows[at].isTest() && rows[at].margin == rows[len(rows)-1].margin && rows[at-1].width > 1:
		at-- // a header that is too short, as its tests will show
	}
	for at+1 < len(rows) && rows[at].hasGaps() && !rows[at+1].isTest() && rows[at+1].width >= width {
		at++ // a title with a note far to its right
	}
	row := rows[at]
	h.line, h.margin = row.line, row.margin
	for _, below := range rows[at+1:] {
		h.margin = min(h.margin, below.margin)
	}
	h.goals = row.width - h.margin - 1
	if row.isTest() && row.margin == h.margin {
		return errorAt(row.line, "this row holds 0 and 1 where the header should name the goals: add a header above it")
	}
	return nil
}
