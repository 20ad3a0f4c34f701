package literal

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"covpipe/internal/cc/syntax"
	"covpipe/internal/inputs/value"
	"covpipe/internal/lists"
)

// Number is a numeric literal, with the minus sign before it.
type Number struct {
	// Int is the value, or the whole part of one that is written as a float.
	Int  int64
	Real float64
}

// Negated has the other sign.
func (n Number) Negated() Number { return Number{Int: -n.Int, Real: -n.Real} }

// Whole is an integer.
func Whole(n int64) Number { return Number{Int: n, Real: float64(n)} }

// Fractional is a float.
func Fractional(x float64) Number { return Number{Int: value.Truncate(x), Real: x} }

// tokensOf lists the tokens of a file's macros, and then its own.
func tokensOf(path string, source []byte) (tokens []*syntax.Node) {
	file := syntax.Parse(path, source)
	for n := range file.All() {
		// The parser leaves a macro's body as text.
		if n.Is("preproc_arg") && n.Parent.Is("preproc_def", "preproc_function_def") {
			tokens = appendTokens(tokens, syntax.Parse(path, []byte("return "+n.Text+"\n;")))
		}
	}
	return appendTokens(tokens, file)
}

// appendTokens lists the code's tokens in order, without comments and directives. A literal is one token.
func appendTokens(tokens []*syntax.Node, n *syntax.Node) []*syntax.Node {
	switch {
	case n.Is("comment", "preproc_include", "preproc_def", "preproc_function_def", "preproc_call"):
	case n.Role == "condition" && n.Parent.Is("preproc_if", "preproc_elif"):
	case len(n.Children) == 0, n.Is(quotations...), limitOf(n) != "":
		tokens = append(tokens, n)
	default:
		for _, child := range n.Children {
			tokens = appendTokens(tokens, child)
		}
	}
	return tokens
}

var quotations = []string{"char_literal", "string_literal", "raw_string_literal"}

var comparisons = []string{"==", "!=", "<", "<=", ">", ">=", "%", "case"}

func setOf(tokens []*syntax.Node) (s Set) {
	at := func(i int) *syntax.Node {
		if i < 0 || i >= len(tokens) {
			return nil
		}
		return tokens[i]
	}
	for i, token := range tokens {
		if token.Is(quotations...) && decode(token) != "" {
			s.Strings = append(s.Strings, decode(token))
		}
		n, ok := numberOf(token)
		if !ok {
			continue
		}
		before := at(i - 1)
		if before.Is("-") && before.Parent.Is("unary_expression") {
			n, before = n.Negated(), at(i-2)
		}
		s.Numbers = append(s.Numbers, n)
		if token.Is("call_expression") || before.Is(comparisons...) || at(i+1).Is(comparisons...) {
			s.Compared = append(s.Compared, n)
		}
	}
	s.Strings = lists.Distinct(s.Strings)
	return s
}

// numberOf returns the value of a number, a character or a limit such as INT_MAX.
func numberOf(n *syntax.Node) (number Number, ok bool) {
	switch n.Kind {
	case "number_literal":
		number, ok = parseNumeral(strings.TrimLeft(n.Text, "+-"))
		if strings.HasPrefix(n.Text, "-") {
			number = number.Negated()
		}
		return number, ok
	case "char_literal":
		text := decode(n)
		letter, size := utf8.DecodeRuneInString(text)
		if size == 1 {
			letter = rune(text[0])
		}
		return Whole(int64(letter)), size > 0 && size == len(text)
	case "identifier", "type_identifier":
		return namedLimit(n.Text)
	}
	return namedLimit(limitOf(n))
}

func parseNumeral(text string) (n Number, ok bool) {
	text = strings.ToLower(strings.ReplaceAll(text, "'", ""))
	exponent := "e"
	if strings.HasPrefix(text, "0x") {
		exponent = "p"
	}
	if strings.ContainsAny(text, "."+exponent) {
		x, err := strconv.ParseFloat(strings.TrimRight(text, "fl"), 64)
		return Fractional(x), err == nil
	}
	// Go reads 0x, 0b and a leading 0 as C does. Values past 2^63 wrap, as they do in a cast.
	u, err := strconv.ParseUint(strings.TrimRight(text, "ulz"), 0, 64)
	return Whole(int64(u)), err == nil
}

// namedLimit knows the macros of limits.h, stdint.h and float.h, with a 64-bit long.
func namedLimit(name string) (n Number, ok bool) {
	if x, ok := floatLimits[name]; ok {
		return Fractional(x), true
	}
	stem, end, _ := strings.Cut(name, "_")
	signed, unsigned := strings.CutPrefix(stem, "U")
	bits, known := integerBits[signed]
	switch {
	case !known:
	case end == "MAX" && unsigned:
		return Whole(math.MaxInt64 >> max(63-bits, 0)), true
	case end == "MAX":
		return Whole(math.MaxInt64 >> (64 - bits)), true
	case end == "MIN" && !unsigned:
		return Whole(math.MinInt64 >> (64 - bits)), true
	}
	return Number{}, false
}

var integerBits = map[string]int{
	"CHAR": 8, "SCHAR": 8, "SHRT": 16, "INT": 32, "LONG": 64, "LLONG": 64, "SIZE": 64,
	"INT8": 8, "INT16": 16, "INT32": 32, "INT64": 64, "INTMAX": 64,
}

var floatLimits = map[string]float64{
	"FLT_MAX": math.MaxFloat32, "FLT_MIN": 0x1p-126, "FLT_EPSILON": 0x1p-23,
	"DBL_MAX": math.MaxFloat64, "DBL_MIN": 0x1p-1022, "DBL_EPSILON": 0x1p-52,
}

var numericLimits = regexp.MustCompile(`^(?:std::)?numeric_limits\s*<(.+)>\s*::\s*(\w+)$`)

// limitOf names the macro that means the same as a call such as numeric_limits<int>::max(). It is empty for any other node.
func limitOf(n *syntax.Node) string {
	function := n.Field("function")
	if !function.Is("qualified_identifier") {
		return ""
	}
	match := numericLimits.FindStringSubmatch(function.Text)
	if match == nil {
		return ""
	}
	stem, sign := "INT", ""
	for word := range strings.FieldsSeq(strings.ReplaceAll(match[1], "::", " ")) {
		switch {
		case word == "unsigned":
			sign = "U"
		case word == "short", word == "float", word == "double":
			stem = map[string]string{"short": "SHRT", "float": "FLT", "double": "DBL"}[word]
		case word == "char", word == "long", strings.HasSuffix(word, "_t"):
			stem = strings.ToUpper(strings.TrimSuffix(word, "_t"))
		}
	}
	return sign + stem + "_" + strings.ToUpper(match[2])
}

// decode returns the text between the quotes of a string or character, with its escapes replaced.
func decode(n *syntax.Node) string {
	var text []byte
	for _, part := range n.Operands() {
		switch part.Kind {
		case "escape_sequence":
			text = appendEscape(text, part.Text[1:])
		case "character", "string_content", "raw_string_content":
			text = append(text, part.Text...)
		}
	}
	return string(text)
}

// appendEscape decodes what follows a backslash.
func appendEscape(text []byte, escape string) []byte {
	if code, err := strconv.ParseUint(escape, 8, 32); err == nil {
		return append(text, byte(code))
	}
	code, _ := strconv.ParseUint(escape[1:], 16, 32)
	switch escape[0] {
	case 'x':
		return append(text, byte(code))
	case 'u', 'U':
		return utf8.AppendRune(text, rune(code))
	case '\r', '\n': // The string goes on in the next line.
		return text
	}
	if i := strings.Index("abefnrtv", escape); i >= 0 {
		return append(text, "\a\b\x1b\f\n\r\t\v"[i])
	}
	return append(text, escape...)
}
