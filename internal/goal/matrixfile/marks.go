package matrixfile

import (
	"strconv"
	"strings"
)

// marks is one test's zeros and ones.
type marks struct {
	goals []uint32
	width int
}

func (m *marks) reset() { m.goals, m.width = m.goals[:0], 0 }

// parse reads a line of values, where a space as the separator stands for any blanks. It returns what add does.
func (m *marks) parse(line []byte, d dialect) (stray string) {
	m.reset()
	rest := m.addPlain(line, d.separator)
	if d.separator == ' ' || len(rest) == 0 {
		return m.add(strings.FieldsFunc(string(rest), func(c rune) bool { return c == ' ' || c == '\t' }))
	}
	values, closed := d.split(rest)
	if !closed {
		return quote(rest)
	}
	return m.add(values)
}

// add stops at a value that is neither 0 nor 1, and describes it.
func (m *marks) add(values []string) (stray string) {
	for _, value := range values {
		switch covered, ok := parseMark(value); {
		case value == "":
			return "empty"
		case !ok:
			return quote(value)
		case covered:
			m.goals = append(m.goals, uint32(m.width))
		}
		m.width++
	}
	return ""
}

// addPlain is the fast path: it reads bare digits with one separator between them, and returns the rest of the line.
func (m *marks) addPlain(line []byte, separator byte) []byte {
	i := 0
	for ; i < len(line) && line[i]|1 == '1' && (i+1 == len(line) || line[i+1] == separator); i += 2 {
		if line[i] == '1' {
			m.goals = append(m.goals, uint32(m.width+i/2))
		}
	}
	m.width += i / 2
	return line[min(i, len(line)):]
}

// parseMark reads 0 or 1 in any spelling that a spreadsheet or a numeric library gives them.
func parseMark(value string) (covered, ok bool) {
	switch {
	case value == "1" || strings.EqualFold(value, "true"):
		return true, true
	case value == "0" || strings.EqualFold(value, "false"):
		return false, true
	case len(value) < 3 || value[0] != '0' && value[0] != '1':
		return false, false
	}
	number, err := strconv.ParseFloat(strings.Replace(value, ",", ".", 1), 64)
	return number == 1, err == nil && (number == 0 || number == 1)
}
