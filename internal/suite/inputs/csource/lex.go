package csource

import (
	"slices"
	"strings"
)

type kind uint8

const (
	punctuation kind = iota
	identifier
	numeral
	character
	quotation
)

// A token's text is as written, but decoded for a character or a quotation.
// After nest, an opening bracket holds all up to its partner as inner.
type token struct {
	kind  kind
	text  string
	inner []token
}

func (t token) is(texts ...string) bool {
	return (t.kind == punctuation || t.kind == identifier) && slices.Contains(texts, t.text)
}

// at returns a token that matches nothing where i is out of range.
func at(tokens []token, i int) token {
	if i < 0 || i >= len(tokens) {
		return token{}
	}
	return tokens[i]
}

// lex returns the tokens of each #define, and last those of the code.
// Comments and all other directives are dropped.
func lex(source string) (units [][]token) {
	source = strings.NewReplacer("\\\r\n", "", "\\\n", "", "\r", "\n").Replace(source)
	var code []token
	for source != "" {
		var line []token
		line, source = lexLine(source)
		switch {
		case !at(line, 0).is("#"):
			code = append(code, line...)
		case at(line, 1).is("define") && len(line) > 3:
			units = append(units, line)
		}
	}
	return append(units, code)
}

// lexLine reads up to a line end that is outside comments and raw strings.
func lexLine(s string) (line []token, rest string) {
	for s != "" && s[0] != '\n' {
		switch {
		case strings.HasPrefix(s, "/*"):
			_, s, _ = strings.Cut(s[2:], "*/")
		case strings.HasPrefix(s, "//"):
			s = s[span(s, func(c byte) bool { return c != '\n' }):]
		case s[0] <= ' ':
			s = s[1:]
		default:
			var t token
			t, s = lexToken(s)
			line = append(line, t)
			if len(line) == 3 && line[0].is("#") && !strings.HasPrefix(s, "(") {
				// Only the space tells "#define A (x)" from "#define A(x)".
				line = append(line, token{text: "="})
			}
		}
	}
	return line, strings.TrimPrefix(s, "\n")
}

var longOperators = [...]string{
	"<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--",
	"+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "->", "::",
}

func lexToken(s string) (t token, rest string) {
	switch c := s[0]; {
	case c == '"' || c == '\'':
		return lexQuoted(s)
	case isDigit(c) || c == '.' && len(s) > 1 && isDigit(s[1]):
		end := numeralEnd(s)
		return token{kind: numeral, text: s[:end]}, s[end:]
	case isWordByte(c):
		return lexWord(s)
	}
	for _, operator := range longOperators {
		if strings.HasPrefix(s, operator) {
			return token{text: operator}, s[len(operator):]
		}
	}
	return token{text: s[:1]}, s[1:]
}

func lexWord(s string) (t token, rest string) {
	end := span(s, isWordByte)
	word, rest := s[:end], s[end:]
	switch word {
	case "L", "u", "U", "u8":
		if strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "'") {
			return lexQuoted(rest)
		}
	case "R", "LR", "uR", "UR", "u8R":
		if raw, ok := strings.CutPrefix(rest, `"`); ok {
			delimiter, raw, _ := strings.Cut(raw, "(")
			text, rest, _ := strings.Cut(raw, ")"+delimiter+`"`)
			return token{kind: quotation, text: text}, rest
		}
	case "and":
		return token{text: "&&"}, rest
	case "or":
		return token{text: "||"}, rest
	case "not":
		return token{text: "!"}, rest
	}
	return token{kind: identifier, text: word}, rest
}

// lexQuoted stops at the line's end if the quote is never closed, as in "#error don't".
func lexQuoted(s string) (t token, rest string) {
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case '\n':
			return token{text: s[:1]}, s[i:]
		case s[0]:
			t = token{kind: quotation, text: unescape(s[1:i])}
			if s[0] == '\'' {
				t.kind = character
			}
			return t, s[i+1:]
		}
	}
	return token{text: s[:1]}, ""
}

func numeralEnd(s string) int {
	for i := 1; i < len(s); i++ {
		switch c := s[i]; {
		case isWordByte(c), c == '.':
		case c == '\'' && i+1 < len(s) && isWordByte(s[i+1]):
		case (c == '+' || c == '-') && strings.IndexByte("eEpP", s[i-1]) >= 0:
		default:
			return i
		}
	}
	return len(s)
}

func span(s string, accept func(byte) bool) int {
	n := 0
	for n < len(s) && accept(s[n]) {
		n++
	}
	return n
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return isDigit(c) || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c == '_' || c >= 0x80
}

// maxNesting bounds the recursion of everything that walks a nested unit.
const maxNesting = 100

// nest folds brackets into trees, and drops qualifiers such as "std::".
func nest(tokens []token, depth int) (tree, rest []token) {
	for len(tokens) > 0 {
		t := tokens[0]
		tokens = tokens[1:]
		switch {
		case t.is(")", "]", "}") && depth > 0:
			return tree, tokens
		case t.is("(", "[", "{") && depth < maxNesting:
			t.inner, tokens = nest(tokens, depth+1)
		case t.is("::"), t.kind == identifier && at(tokens, 0).is("::"):
			continue
		}
		tree = append(tree, t)
	}
	return tree, nil
}

// cut splits nested tokens around the first separator.
func cut(tokens []token, separator string) (before, after []token) {
	i := slices.IndexFunc(tokens, func(t token) bool { return t.is(separator) })
	if i < 0 {
		return tokens, nil
	}
	return tokens[:i], tokens[i+1:]
}

func splitAtCommas(tokens []token) (parts [][]token) {
	for len(tokens) > 0 {
		var part []token
		part, tokens = cut(tokens, ",")
		parts = append(parts, part)
	}
	return parts
}
