// Package text moves users' text into and out of covpipe without changing what it says.
package text

import (
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader drops a byte-order mark, and decodes UTF-16 if the mark says so.
// Other bytes pass unchanged.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, textunicode.BOMOverride(encoding.Nop.NewDecoder()))
}

// Printable spells out control codes and bytes that are not UTF-8, so that s
// stays on one line and cannot steer a terminal.
func Printable(s string) string {
	var b strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if unicode.IsGraphic(r) && (r != utf8.RuneError || size > 1) {
			b.WriteRune(r)
		} else {
			quoted := strconv.Quote(s[:size])
			b.WriteString(quoted[1 : len(quoted)-1])
		}
		s = s[size:]
	}
	return b.String()
}

// NameLine spells a test's name for a list with one name a line. A name keeps its bytes unless it holds a line end.
func NameLine(name string) string {
	if strings.ContainsAny(name, "\r\n") {
		return Printable(name)
	}
	return name
}

// Squeeze puts one space in place of each run of blanks and line ends, and none at either end.
func Squeeze(s string) string { return strings.Join(strings.Fields(s), " ") }

// Count writes a number with its noun, as in "1 test" and "1,000 branches".
func Count(n int, noun string) string {
	if n != 1 {
		noun = Plural(noun)
	}
	return humanize.Comma(int64(n)) + " " + noun
}

// Plural knows the regular nouns only.
func Plural(noun string) string {
	if strings.HasSuffix(noun, "ch") || strings.HasSuffix(noun, "s") {
		return noun + "es"
	}
	return noun + "s"
}

// Some joins the first few items, and says how many more there are.
func Some(items []string, most int) string {
	if len(items) <= most {
		return strings.Join(items, ", ")
	}
	return strings.Join(items[:most], ", ") + " and " + humanize.Comma(int64(len(items)-most)) + " more"
}
