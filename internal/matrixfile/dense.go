package matrixfile

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"strconv"

	"covpipe/internal/setcover"
	"covpipe/internal/text"
)

// WriteDense writes one line for each test: a 0 or 1 for each goal, with spaces between.
func WriteDense(w io.Writer, m *setcover.Matrix) error {
	line := append(bytes.TrimSpace(bytes.Repeat([]byte("0 "), m.Goals())), '\n')
	out := bufio.NewWriterSize(w, 1<<16)
	var row []uint32
	for test := range m.Tests() {
		row = m.Row(test, row)
		for _, goal := range row {
			line[2*goal] = '1'
		}
		if _, err := out.Write(line); err != nil {
			return err
		}
		for _, goal := range row {
			line[2*goal] = '0'
		}
	}
	return out.Flush()
}

func readDense(in *lines) (*File, error) {
	var (
		builder            *setcover.Builder
		row                denseRow
		tests, goals, from int
	)
	for in.next() {
		if stray := row.parse(in.text); stray != nil {
			return nil, faultAt(in.number, "value %d is %s, but a dense matrix holds only 0 and 1", row.width+1, quote(stray))
		}
		if row.width == 0 {
			continue
		}
		tests++
		if err := checkSize(in.number, int64(tests), int64(row.width)); err != nil {
			return nil, err
		}
		if builder == nil {
			builder, goals, from = setcover.NewBuilder(row.width), row.width, in.number
		}
		if row.width != goals {
			return nil, faultAt(in.number, "the row has %s, but line %d has %d: every test needs a 0 or 1 for each goal",
				text.Count(row.width, "value"), from, goals)
		}
		builder.Add(row.goals)
	}
	if err := in.err(); err != nil || builder == nil {
		return nil, cmp.Or(err, errNoTests)
	}
	return &File{Matrix: builder.Matrix()}, nil
}

// denseRow is one line of a dense file.
type denseRow struct {
	goals []uint32
	width int
}

// parse reads a line up to the first value that is neither 0 nor 1, which it returns.
func (r *denseRow) parse(line []byte) (stray []byte) {
	r.goals, r.width = r.goals[:0], 0
	for {
		line = r.parsePlain(line, ' ')
		var word []byte
		if word, line = cutWord(line); len(word) == 0 {
			return nil
		}
		covered, ok := parseMark(word)
		if !ok {
			return word
		}
		r.add(covered)
	}
}

// parsePlain is the fast path: it reads bare digits that are each followed by
// the separator, and returns the rest of the line.
func (r *denseRow) parsePlain(line []byte, separator byte) []byte {
	i := 0
	for ; i+1 < len(line) && line[i]|1 == '1' && line[i+1] == separator; i += 2 {
		if line[i] == '1' {
			r.goals = append(r.goals, uint32(r.width+i/2))
		}
	}
	r.width += i / 2
	return line[i:]
}

func (r *denseRow) add(covered bool) {
	if covered {
		r.goals = append(r.goals, uint32(r.width))
	}
	r.width++
}

// parseMark reads 0 or 1 in any spelling that a spreadsheet or a numeric library gives them.
func parseMark(value []byte) (covered, ok bool) {
	switch {
	case len(value) == 1:
		return value[0] == '1', value[0]|1 == '1'
	case bytes.EqualFold(value, []byte("true")):
		return true, true
	case bytes.EqualFold(value, []byte("false")):
		return false, true
	case len(value) < 3 || value[1] != '.' && value[1] != ',':
		return false, false
	}
	number, err := strconv.ParseFloat(string(value[:1])+"."+string(value[2:]), 64)
	return number == 1, err == nil && (number == 0 || number == 1)
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

// cutWord returns the first word of a line, and what follows the blank after it.
func cutWord(line []byte) (word, rest []byte) {
	start := 0
	for start < len(line) && isBlank(line[start]) {
		start++
	}
	end := start
	for end < len(line) && !isBlank(line[end]) {
		end++
	}
	return line[start:end], line[min(end+1, len(line)):]
}
