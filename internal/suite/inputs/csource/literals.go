package csource

import (
	"hash/fnv"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Number is a numeric literal, with the minus sign before it.
type Number struct {
	// Int is the value, or the whole part of one that is written as a float.
	Int  int64
	Real float64
	// Compared says that it stands beside a comparison, or after % or case.
	Compared bool
}

func whole(n int64) Number { return Number{Int: n, Real: float64(n)} }

func fractional(x float64) Number { return Number{Int: Truncate(x), Real: x} }

// Truncate is int64(x), with the same result on every platform where x does not fit.
func Truncate(x float64) int64 {
	switch {
	case x >= 0x1p63:
		return math.MaxInt64
	case x > -0x1p63:
		return int64(x)
	}
	return math.MinInt64
}

func numbers(units [][]token) (found []Number) {
	comparisons := []string{"==", "!=", "<", "<=", ">", ">=", "%", "case"}
	for _, tokens := range units {
		for i := range tokens {
			n, _, ok := numberAt(tokens, i)
			if !ok {
				continue
			}
			before := at(tokens, i-1)
			if before.is("-") && !endsOperand(at(tokens, i-2)) {
				n.Int, n.Real, before = -n.Int, -n.Real, at(tokens, i-2)
			}
			n.Compared = tokens[i].is("numeric_limits") || before.is(comparisons...) || at(tokens, i+1).is(comparisons...)
			found = append(found, n)
		}
	}
	return found
}

func endsOperand(t token) bool {
	return t.is(")", "]") || t.kind != punctuation && !t.is("case", "return")
}

func distinctStrings(units [][]token) (found []string) {
	seen := map[string]bool{"": true}
	for _, tokens := range units {
		for _, t := range tokens {
			if (t.kind == quotation || t.kind == character) && !seen[t.text] {
				seen[t.text] = true
				found = append(found, strings.Clone(t.text))
			}
		}
	}
	return found
}

// numberAt reads the number that starts at tokens[i], if one does.
func numberAt(tokens []token, i int) (n Number, isFloat, ok bool) {
	switch t := tokens[i]; {
	case t.kind == numeral:
		return parseNumeral(t.text)
	case t.kind == character:
		letter, size := utf8.DecodeRuneInString(t.text)
		if size == 1 {
			letter = rune(t.text[0])
		}
		return whole(int64(letter)), false, size > 0 && size == len(t.text)
	case t.is("numeric_limits"):
		return numericLimit(tokens[i:min(i+12, len(tokens))])
	case t.kind == identifier:
		return namedLimit(t.text)
	}
	return Number{}, false, false
}

func parseNumeral(text string) (n Number, isFloat, ok bool) {
	text = strings.ToLower(strings.ReplaceAll(text, "'", ""))
	exponent := "e"
	if strings.HasPrefix(text, "0x") {
		exponent = "p"
	}
	if strings.ContainsAny(text, "."+exponent) {
		x, err := strconv.ParseFloat(strings.TrimRight(text, "fl"), 64)
		return fractional(x), true, err == nil
	}
	// Go reads 0x, 0b and a leading 0 as C does. Values past 2^63 wrap, as they do in a cast.
	u, err := strconv.ParseUint(strings.TrimRight(text, "ulz"), 0, 64)
	return whole(int64(u)), false, err == nil
}

// namedLimit knows the macros of limits.h, stdint.h and float.h, with a 64-bit long.
func namedLimit(name string) (n Number, isFloat, ok bool) {
	if x, ok := floatLimits[name]; ok {
		return fractional(x), true, true
	}
	stem, end, _ := strings.Cut(name, "_")
	signed, unsigned := strings.CutPrefix(stem, "U")
	bits, known := integerBits[signed]
	switch {
	case !known:
	case end == "MAX" && unsigned:
		return whole(math.MaxInt64 >> max(63-bits, 0)), false, true
	case end == "MAX":
		return whole(math.MaxInt64 >> (64 - bits)), false, true
	case end == "MIN" && !unsigned:
		return whole(math.MinInt64 >> (64 - bits)), false, true
	}
	return Number{}, false, false
}

var integerBits = map[string]int{
	"CHAR": 8, "SCHAR": 8, "SHRT": 16, "INT": 32, "LONG": 64, "LLONG": 64, "SIZE": 64,
	"INT8": 8, "INT16": 16, "INT32": 32, "INT64": 64, "INTMAX": 64,
}

var floatLimits = map[string]float64{
	"FLT_MAX": math.MaxFloat32, "FLT_MIN": 0x1p-126, "FLT_EPSILON": 0x1p-23,
	"DBL_MAX": math.MaxFloat64, "DBL_MIN": 0x1p-1022, "DBL_EPSILON": 0x1p-52,
}

// numericLimit reads numeric_limits<T>::max() and its kin as the macro that means the same.
func numericLimit(tokens []token) (n Number, isFloat, ok bool) {
	typeName, member := cut(tokens, ">")
	if at(member, 0).is("::") {
		member = member[1:]
	}
	stem, sign := "INT", ""
	for _, t := range typeName {
		switch {
		case t.is("unsigned"):
			sign = "U"
		case t.is("short", "float", "double"):
			stem = map[string]string{"short": "SHRT", "float": "FLT", "double": "DBL"}[t.text]
		case t.is("char", "long"), strings.HasSuffix(t.text, "_t"):
			stem = strings.ToUpper(strings.TrimSuffix(t.text, "_t"))
		}
	}
	return namedLimit(sign + stem + "_" + strings.ToUpper(at(member, 0).text))
}

func unescape(s string) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	var text []byte
	for {
		plain, escape, _ := strings.Cut(s, `\`)
		text = append(text, plain...)
		if escape == "" {
			return string(text)
		}
		text, s = appendEscape(text, escape)
	}
}

// appendEscape decodes what follows a backslash.
func appendEscape(text []byte, s string) (longer []byte, rest string) {
	switch c := s[0]; {
	case '0' <= c && c <= '7':
		code, rest := leadingDigits(s, 8, 3)
		return append(text, byte(code)), rest
	case c == 'x':
		code, rest := leadingDigits(s[1:], 16, 8)
		return append(text, byte(code)), rest
	case c == 'u':
		code, rest := leadingDigits(s[1:], 16, 4)
		return utf8.AppendRune(text, code), rest
	case c == 'U':
		code, rest := leadingDigits(s[1:], 16, 8)
		return utf8.AppendRune(text, code), rest
	}
	if i := slices.Index([]byte("abefnrtv"), s[0]); i >= 0 {
		return append(text, "\a\b\x1b\f\n\r\t\v"[i]), s[1:]
	}
	return append(text, s[0]), s[1:]
}

func leadingDigits(s string, base, most int) (code rune, rest string) {
	for ; most > 0 && s != ""; most, s = most-1, s[1:] {
		digit, err := strconv.ParseUint(s[:1], base, 8)
		if err != nil {
			break
		}
		code = code*rune(base) + rune(digit)
	}
	return code, s
}

// Code is the number that stands for a word in a Condition: a single
// character's own code, else a hash.
func Code(word string) float64 {
	if letter, size := utf8.DecodeRuneInString(word); size == len(word) && size > 0 {
		return float64(letter)
	}
	hash := fnv.New32a()
	hash.Write([]byte(word))
	return 0x1p40 + float64(hash.Sum32())
}
