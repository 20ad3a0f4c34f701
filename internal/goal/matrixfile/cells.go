package matrixfile

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"regexp"
	"strings"
)

// separators are those that spreadsheets put between cells.
const separators = ",;\t|"

// dialect splits records at one separator.
type dialect struct {
	separator byte
	// quoted matches a quoted cell: the separator before it, its text, its closing quote, and any text after that.
	quoted *regexp.Regexp
	buffer *bufio.Reader
}

func newDialect(separator byte) dialect {
	pattern := fmt.Sprintf(`(^|\x%02x) *"((?:[^"]|"")*)("?)([^\x%02[1]x]*)`, separator)
	return dialect{separator: separator, quoted: regexp.MustCompile(pattern), buffer: bufio.NewReader(nil)}
}

// split returns a record's cells without the spaces around them, and without
// the empty ones at its end. It reports false if a quote is never closed.
func (d dialect) split(record []byte) (cells []string, closed bool) {
	cells, err := d.read(record, false)
	closed = true
	if err != nil {
		// Spreadsheets allow text around a quoted cell. encoding/csv does not, so it is moved inside the quotes.
		cells, _ = d.read(d.quoted.ReplaceAllFunc(record, func(cell []byte) []byte {
			part := d.quoted.FindSubmatch(cell)
			closed = len(part[3]) > 0
			return fmt.Appendf(nil, `%s"%s%s"`, part[1], part[2], bytes.ReplaceAll(part[4], []byte(`"`), []byte(`""`)))
		}), true)
	}
	width := 0
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
		if cells[i] != "" {
			width = i + 1
		}
	}
	return cells[:width], closed
}

func (d dialect) read(record []byte, lazyQuotes bool) ([]string, error) {
	d.buffer.Reset(bytes.NewReader(record))
	reader := csv.NewReader(d.buffer)
	reader.Comma, reader.LazyQuotes = rune(d.separator), lazyQuotes
	return reader.Read()
}

func (d dialect) endsInQuotes(record []byte) bool {
	_, closed := d.split(record[:bytes.LastIndexByte(record, '"')+1])
	return !closed
}

// nextRecord moves to the next row of a spreadsheet, and returns the line that
// it starts on, or 0 at the end. A quoted cell may span lines.
func (l *lines) nextRecord(d dialect) (start int, err error) {
	if !l.next() {
		return 0, l.err()
	}
	start = l.number
	if !bytes.ContainsRune(l.text, '"') || !d.endsInQuotes(l.text) {
		return start, nil
	}
	for joined := bytes.Clone(l.text); len(joined) < MaxLineBytes && l.next(); {
		joined = append(append(joined, '\n'), l.text...)
		if !d.endsInQuotes(append([]byte{'"'}, l.text...)) {
			l.text = joined
			return start, nil
		}
	}
	return 0, cmp.Or(l.err(), errorAt(start, "a quote in this row is never closed"))
}
