package text

import (
	"regexp"
	"strings"
)

// token is a word, an operator or one other character.
var token = regexp.MustCompile(`\w+|[-+*/%&|^<>=!]+|(?s).`)

// Difference drops the tokens that two pieces of code start and end with alike. same is the length of their common start.
func Difference(before, after string) (same int, removed, added string) {
	a, b := token.FindAllString(before, -1), token.FindAllString(after, -1)
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		same, a, b = same+len(a[0]), a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return same, strings.Join(a, ""), strings.Join(b, "")
}

// Abridge puts code on one line, and cuts out its middle if it has more than most characters.
func Abridge(code string, most int) string {
	letters := []rune(Squeeze(code))
	if len(letters) <= most {
		return string(letters)
	}
	return string(letters[:most/2]) + "…" + string(letters[len(letters)-most/2:])
}
