package doc

import (
	"strings"
	"unicode/utf8"

	"covpipe/internal/text"
)

// Clip makes users' text fit for a part: printable, and cut after most characters.
func Clip(s string, most int) string {
	// No character is longer than UTFMax, so a huge input costs no more than a short one.
	shown := text.Printable(s[:min(len(s), (most+1)*utf8.UTFMax)])
	if utf8.RuneCountInString(shown) <= most {
		return shown
	}
	return string([]rune(shown)[:most]) + "…"
}

// Path shows a file's path. A long one loses its start, which says the least.
func Path(path string) string {
	const most = 160
	shown := []rune(text.Printable(path))
	if len(shown) <= most {
		return string(shown)
	}
	return "…" + string(shown[len(shown)-most:])
}

// SourceLines splits a source file where a compiler counts a new line.
func SourceLines(source []byte) []string {
	if len(source) == 0 {
		return nil
	}
	s := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(string(source), "\ufeff"))
	return strings.Split(strings.TrimSuffix(s, "\n"), "\n")
}
