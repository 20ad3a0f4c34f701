package operator

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// tableSize is the length from which a list of constants counts as data rather than code.
const tableSize = 8

// constant moves a number up and down. Only a test at the very boundary kills a small move. For a suite that has no
// such test there is also a large move, which keeps the test that comes nearest. A named constant is changed at
// one use at a time, since its other uses may be ones that must stay constant, such as the size of an array.
func constant(f *file, n *node) (edits []Edit) {
	for _, other := range f.neighbours(n) {
		if f.isValue(n) && !f.mayNarrow(n, other) {
			edits = append(edits, f.replace(n, other))
		}
	}
	return edits
}

// offset moves a variable up and down by one, where it is compared or computed with and no constant beside it does the same.
func offset(f *file, n *node) []Edit {
	user := n.Parent
	if !n.Is("identifier", "field_expression") || f.isConstant(n) || f.classOf(n) != number || !user.Is("binary_expression") {
		return nil
	}
	other := user.Field("left")
	if other == n {
		other = user.Field("right")
	}
	isScaled := isBinary(user, "*", "/", "%")
	if !isScaled && (!isComparison(user) || n.Role != "right" || f.neighbours(other) != nil) || !f.isPure(n) {
		return nil
	}
	return []Edit{f.replace(n, "(%s + 1)"), f.replace(n, "(%s - 1)")}
}

// width keeps only so much of a long as fits an int, where it is multiplied or divided.
func width(f *file, n *node) []Edit {
	if !n.Is("identifier", "field_expression") || !isBinary(n.Parent, "*", "/", "%") || f.lookUp(n, long) != number || f.isConstant(n) {
		return nil
	}
	return []Edit{f.replace(n, "(%s % 2147483647)")}
}

func (f *file) neighbours(n *node) []string {
	switch {
	case n.Is("number_literal"):
		return nearNumbers(n.Text)
	case n.Is("char_literal") && len(n.Text) == len("'a'"):
		next := rune(n.Text[1]) + 1
		if next > '~' {
			next = '}'
		}
		return []string{fmt.Sprintf("%+q", next)}
	case n.Is("true", "false"):
		return []string{map[string]string{"true": "false", "false": "true", "TRUE": "0", "FALSE": "1"}[n.Text]}
	case f.isConstant(n) && withParentheses(n).Parent.Is("binary_expression"):
		return []string{"(" + n.Text + " + 1)", "(" + n.Text + " - 1)", "(" + n.Text + " * 2)", "(" + n.Text + " / 2)"}
	case f.isConstant(n):
		// A name that is only passed on is a code, for which any other value will do, or a size, which tests can only find too small.
		return []string{"(" + n.Text + " - 1)"}
	}
	return nil
}

var (
	integer  = regexp.MustCompile(`^(-?(?:0[xX][[:xdigit:]]+|0[bB][01]+|\d+))([uUlL]*)$`)
	fraction = regexp.MustCompile(`^(-?[\d.]+(?:[eE][-+]?\d+)?)([fFlL]?)$`)
)

// nearNumbers keeps the type of a literal. It leaves alone integers that are too large for that.
func nearNumbers(literal string) (near []string) {
	literal = strings.ReplaceAll(literal, "'", "")
	if parts := integer.FindStringSubmatch(literal); parts != nil {
		if value, err := strconv.ParseInt(parts[1], 0, 32); err == nil && max(value, -value) < math.MaxInt32 {
			near = []string{fmt.Sprint(value+1) + parts[2], fmt.Sprint(value-1) + parts[2]}
			if value > 4 && value < math.MaxInt32/2 {
				near = append(near, fmt.Sprint(value*2)+parts[2], fmt.Sprint(value/2)+parts[2])
			}
		}
	} else if parts := fraction.FindStringSubmatch(literal); parts != nil {
		value, _ := strconv.ParseFloat(parts[1], 64) // What it cannot read becomes 0.
		others := []float64{value * 2, value / 2, value * 1.01, value * 0.99}
		if value == 0 {
			others = []float64{1, -1, 0.01, -0.01}
		}
		for _, other := range others {
			digits := strconv.FormatFloat(other, 'g', 12, 64)
			if !strings.ContainsAny(digits, ".e") {
				digits += ".0"
			}
			near = append(near, digits+parts[2])
		}
	}
	for i, other := range near {
		if other[0] == '-' {
			near[i] = "(" + other + ")"
		}
	}
	return near
}

// mayNarrow reports whether another number may not fit where a constant stands in braces. C++ refuses that of constants alone.
func (f *file) mayNarrow(n *node, other string) bool {
	if !f.cxx || !withParentheses(n).Parent.Is("initializer_list", "initializer_pair") || !integer.MatchString(n.Text) && !f.isConstant(n) {
		return false
	}
	value := func(literal string) int64 {
		number, err := strconv.ParseInt(strings.Trim(literal, "()uUlL"), 0, 64)
		if err != nil {
			return math.MinInt64
		}
		return number
	}
	return f.isConstant(n) || value(other) < min(value(n.Text), 0) || value(other) > max(value(n.Text), math.MaxInt8)
}

// isValue reports whether another number could stand where the constant n does.
func (f *file) isValue(n *node) bool {
	outer := withParentheses(n)
	user := outer.Parent
	switch {
	case outer.Role == "declarator", outer.Role == "condition", outer.Role == "function", outer.Role == "name":
		return false
	case user.Is("pointer_expression", "field_expression", "qualified_identifier", "lambda_capture_specifier"):
		return false
	case user.Is("initializer_list") && len(user.Operands()) >= tableSize:
		return false
	case user.Is("return_statement") && user.Inside("function_definition").Field("declarator").Is("reference_declarator"):
		return false
	}
	return n.Text != "0" || !f.isNullPointer(outer)
}

// isNullPointer guesses whether a 0 is used as a pointer.
func (f *file) isNullPointer(zero *node) bool {
	switch user := zero.Parent; {
	case user.Is("cast_expression"):
		return f.classOf(user) == pointer
	case user.Is("assignment_expression"), isComparison(user):
		return f.classOf(user.Field("left")) == pointer || f.classOf(user.Field("right")) == pointer
	case user.Is("init_declarator"):
		return user.Field("declarator").Is("pointer_declarator")
	case user.Is("return_statement"):
		return user.Inside("function_definition").Field("declarator").Is("pointer_declarator")
	case user.Parent.Is("field_initializer"):
		return f.types[user.Parent.Children[0].Text] == pointer
	}
	return false
}
