package matrixfile

import (
	"bufio"
	"bytes"
	"cmp"
	"io"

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
		row                marks
		d                  dialect
		tests, goals, from int
	)
	for in.nextFilled() {
		if builder == nil {
			d, _ = denseDialect(in.text)
		}
		if stray := row.parse(in.text, d); stray != "" {
			return nil, errorAt(in.number, "value %d is %s, but a dense matrix holds only 0 and 1", row.width+1, stray)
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
			return nil, errorAt(in.number, "the row has %s, but line %d has %d: every test needs a 0 or 1 for each goal",
				text.Count(row.width, "value"), from, goals)
		}
		builder.Add(row.goals)
	}
	if err := in.err(); err != nil || builder == nil {
		return nil, cmp.Or(err, errNoTests)
	}
	return &File{Matrix: builder.Matrix()}, nil
}

// denseDialect finds what stands between the values of a line that holds only
// 0 and 1. For any other line it gives the likeliest dialect, and false.
func denseDialect(line []byte) (likeliest dialect, ok bool) {
	var row marks
	likeliest, furthest := newDialect(' '), 0
	// Commas come first, since "1,0" would also pass for one number.
	for _, d := range []dialect{newDialect(','), newDialect(';'), likeliest} {
		stray := row.parse(line, d)
		if stray == "" && (d.separator == ' ' || row.width > 1) {
			return d, true
		}
		if stray != "" && row.width > furthest {
			likeliest, furthest = d, row.width
		}
	}
	return likeliest, false
}
