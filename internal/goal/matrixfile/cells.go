package matrixfile

import "bytes"

// separators are those that spreadsheets put between cells.
const separators = ",;\t|"

// cutCell returns a record's first cell, without its quotes and the spaces
// around it, and the rest of the record, which is nil after the last cell.
// It reports false if the cell's opening quote is never closed.
func cutCell(record []byte, separator byte) (cell, rest []byte, closed bool) {
	quoted, isQuoted := bytes.CutPrefix(bytes.TrimLeft(record, " "), []byte(`"`))
	if !isQuoted {
		cell, rest = cutAt(record, separator)
		return bytes.TrimSpace(cell), rest, true
	}
	end := closingQuote(quoted)
	if end < 0 {
		return nil, nil, false
	}
	cell = quoted[:end:end]
	if bytes.IndexByte(cell, '"') >= 0 {
		cell = bytes.ReplaceAll(cell, []byte(`""`), []byte(`"`))
	}
	// Spreadsheets read text after the closing quote as part of the cell.
	tail, rest := cutAt(quoted[end+1:], separator)
	return bytes.TrimSpace(append(cell, tail...)), rest, true
}

func cutAt(record []byte, separator byte) (before, after []byte) {
	if i := bytes.IndexByte(record, separator); i >= 0 {
		return record[:i], record[i+1:]
	}
	return record, nil
}

// closingQuote is the index of the first quote that is not doubled, or -1.
func closingQuote(quoted []byte) int {
	for i := 0; i < len(quoted); i++ {
		if quoted[i] == '"' {
			if i+1 == len(quoted) || quoted[i+1] != '"' {
				return i
			}
			i++
		}
	}
	return -1
}

// records reads the rows of a spreadsheet. A quoted cell may span lines.
type records struct {
	in        *lines
	separator byte
	text      []byte // the current record, until the next call
	line      int    // where it starts
	joined    []byte
	unclosed  bool
}

// next moves to the next record with something in it.
func (r *records) next() bool {
	for r.in.next() {
		r.text, r.line = r.in.text, r.in.number
		if r.endsInQuotes(r.text) && !r.join() {
			return false
		}
		if !isEmptyRecord(r.text, r.separator) {
			return true
		}
	}
	return false
}

func (r *records) endsInQuotes(record []byte) bool {
	if bytes.IndexByte(record, '"') < 0 {
		return false
	}
	for unquoted := len(record) - 1 - bytes.LastIndexByte(record, '"'); len(record) > unquoted; {
		var closed bool
		if _, record, closed = cutCell(record, r.separator); !closed {
			return true
		}
	}
	return false
}

// join extends the record to the line that closes its quotes.
func (r *records) join() bool {
	r.joined = append(r.joined[:0], r.text...)
	for len(r.joined) < MaxLineBytes && r.in.next() {
		r.joined = append(append(r.joined, '\n'), r.in.text...)
		if end := closingQuote(r.in.text); end >= 0 {
			if _, rest := cutAt(r.in.text[end+1:], r.separator); !r.endsInQuotes(rest) {
				r.text = r.joined
				return true
			}
		}
	}
	r.unclosed = true
	return false
}

func (r *records) err() error {
	if err := r.in.err(); err != nil || !r.unclosed {
		return err
	}
	return faultAt(r.line, "a quote in this row is never closed")
}

func isEmptyRecord(record []byte, separator byte) bool {
	for record != nil {
		var cell []byte
		if cell, record, _ = cutCell(record, separator); len(cell) > 0 {
			return false
		}
	}
	return true
}
