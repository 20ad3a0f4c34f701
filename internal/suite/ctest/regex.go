package ctest

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

// Matches reports whether CTest would find one of these CMake regular expressions in a test's output.
// An expression that is not valid matches nothing.
func Matches(patterns []string, output []byte) bool {
	if len(patterns) == 0 {
		return false
	}
	output = lineEnd.ReplaceAll(output, []byte("\n"))
	if len(output) > 0 && !bytes.HasSuffix(output, []byte("\n")) {
		output = append(output, '\n')
	}
	// CMake matches bytes and Go matches characters, so each byte becomes one character. That cannot fail.
	output, _ = charmap.ISO8859_1.NewDecoder().Bytes(output)
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		re, err := regexp.Compile(translate(pattern))
		return err == nil && re.Match(output)
	})
}

// lineEnd matches what CTest turns into a line feed. It adds one after the last line too.
var lineEnd = regexp.MustCompile(`\r*[\n\x00]`)

// translate spells a CMake regular expression in Go's syntax. CMake's has no counted repeats and no named classes. In
// it a backslash makes any character plain, but is itself plain within brackets, and a dot also matches a line feed.
func translate(pattern string) string {
	translated := []byte("(?s)")
	plain := func(c byte) { translated = fmt.Appendf(translated, `\x%02x`, c) }
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\' && i+1 < len(pattern):
			i++
			plain(pattern[i])
		case c == '[':
			end := i + 1 + len(classBody.FindString(pattern[i+1:]))
			if end == len(pattern) {
				return "[" // as invalid in Go as it is in CMake
			}
			translated = append(translated, c)
			for i++; i < end; i++ {
				if member := pattern[i]; member == '-' || member == '^' {
					translated = append(translated, member)
				} else {
					plain(member)
				}
			}
			translated = append(translated, ']')
		case strings.IndexByte(special, c) >= 0:
			translated = append(translated, c)
		default:
			plain(c)
		}
	}
	return string(translated)
}

const special = `^$.[()|?+*\`

// classBody matches what follows an opening bracket, up to the closing one.
var classBody = regexp.MustCompile(`^\^?\]?[^\]]*`)

// Selecting returns a regular expression for `ctest -R` that matches exactly these names, and whether CTest can take it.
// CTest compiles an expression into at most 32,767 bytes, of which a branch or a piece of text takes about five.
func Selecting(names []string) (pattern string, fits bool) {
	const room, overhead = 32_000, 8
	size := 0
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = regexp.QuoteMeta(name)
		size += len(name) + overhead*(1+len(quoted[i])-len(name))
	}
	return "^(" + strings.Join(quoted, "|") + ")$", size < room
}
