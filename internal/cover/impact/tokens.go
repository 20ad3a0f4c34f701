package impact

import (
	"bytes"
	"regexp"
	"strings"
)

// token is a word, a literal or a sign. Two texts with equal tokens differ only in comments and layout.
// They are not taken from the syntax tree, which leaves the text of a macro in one piece with its comments.
type token struct {
	text         string
	offset, line int
	// directive marks the tokens of a line that starts with "#". Its end is a token too.
	directive bool
}

var (
	tokenPattern = regexp.MustCompile(`^(?s:` + strings.Join([]string{
		`[ \t\r\f\v]+`, `\\\r?\n`, `/\*.*?\*/`, `//(?:\\\r?\n|[^\r\n])*`,
		`(?:u8|[uUL])?R"[^\s()\\]*\(`,
		`(?:u8|[uUL])?"(?:\\\r\n|\\.|[^"\\\n])*"`, `(?:u8|[uUL])?'(?:\\.|[^'\\\n])*'`,
		`\.?\d(?:[eEpP][-+]|'\w|[\w.])*`, `[\w$\x{80}-\x{10FFFF}]+`,
		`<=>|->\*?|\+\+|--|&&|\|\||::|##|\.\.\.|(?:<<|>>|[-+*/%&|^<>=!])=?`, `.`,
	}, "|") + `)`)
	layoutPattern = regexp.MustCompile(`^(?:\s|\\\s|/[*/])`)
)

func tokenize(source []byte) []token {
	var tokens []token
	line, directive := 1, false
	for offset := 0; offset < len(source); {
		text := nextToken(source[offset:])
		switch {
		case text == "\n" && directive:
			tokens = append(tokens, token{text, offset, line, true})
			directive = false
		case !layoutPattern.MatchString(text):
			directive = directive || text == "#"
			tokens = append(tokens, token{strings.ReplaceAll(text, "\r\n", "\n"), offset, line, directive})
		case directive && len(tokens) >= 3 && tokens[len(tokens)-2].text == "define":
			// A space after a macro's name tells `#define A (x)` from `#define A(x)`.
			if bytes.HasPrefix(source[offset+len(text):], []byte("(")) {
				tokens[len(tokens)-1].text += " "
			}
		}
		offset, line = offset+len(text), line+strings.Count(text, "\n")
	}
	if directive {
		tokens = append(tokens, token{"\n", len(source), line, true})
	}
	return tokens
}

// nextToken also finds the end of a raw string, which no regular expression can.
func nextToken(rest []byte) string {
	text := string(tokenPattern.Find(rest))
	if _, delimiter, raw := strings.Cut(text, `R"`); raw && strings.HasSuffix(text, "(") && !strings.HasPrefix(text, "//") {
		closing := ")" + strings.TrimSuffix(delimiter, "(") + `"`
		if end := bytes.Index(rest[len(text):], []byte(closing)); end >= 0 {
			return string(rest[:len(text)+end+len(closing)])
		}
	}
	return text
}

func joinTokens(tokens []token) string {
	var joined strings.Builder
	for _, t := range tokens {
		joined.WriteString(t.text + " ")
	}
	return joined.String()
}
