package text

import (
	"strings"
	"unicode/utf8"
)

// Width is that of a terminal, in characters.
const Width = 80

// Wrap breaks a paragraph at spaces. Its first line starts with first, and the others with hang.
func Wrap(paragraph, first, hang string) string {
	var lines []string
	line := first
	for i, word := range strings.Split(paragraph, " ") {
		switch {
		case i == 0:
			line += word
		case utf8.RuneCountInString(line)+1+utf8.RuneCountInString(word) > Width:
			lines, line = append(lines, line), hang+word
		default:
			line += " " + word
		}
	}
	return strings.Join(append(lines, line), "\n")
}
