package matrixfile

import (
	"bytes"
	"strconv"
	"strings"
)

// marks is one test's zeros and ones.
type marks struct {
	goals []uint32
	width int
}

// parse reads values with the separator between them, where a space stands for
// any blanks. It stops at a value that is neither 0 nor 1, and describes it.
func (m *marks) parse(line []byte, separator byte) (stray string) {
	m.goals, m.width = m.goals[:0], 0
	for {
		var value []byte
		if line = m.parsePlain(line, separator); separator == ' ' {
			value, line = cutWord(line)
		} else if value, line, _ = cutCell(line, separator); len(value) == 0 && !isEmptyRecord(line, separator) {
			return "empty"
		}
		if len(value) == 0 {
			return ""
		}
		covered, ok := parseMark(value)
		if !ok {
			return quote(value)
		}
		if covered {
			m.goals = append(m.goals, uint32(m.width))
		}
		m.width++
	}
}

// parsePlain is the fast path: it reads bare digits that are each followed by
// the separator, and returns the rest of the line.
func (m *marks) parsePlain(line []byte, separator byte) []byte {
	i := 0
	for ; i+1 < len(line) && line[i]|1 == '1' && line[i+1] == separator; i += 2 {
		if line[i] == '1' {
			m.goals = append(m.goals, uint32(m.width+i/2))
		}
	}
	m.width += i / 2
	return line[i:]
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
	case len(value) < 3 || value[0]|1 != '1':
		return false, false
	}
	number, err := strconv.ParseFloat(strings.Replace(string(value), ",", ".", 1), 64)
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
