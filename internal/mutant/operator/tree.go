package operator

import (
	"slices"
	"strings"
)

// source is the text of a node as the file has it, with the macros that were hidden from the parser.
func (f *file) source(n *node) string {
	if n == nil {
		return ""
	}
	return f.text[n.Start:n.End]
}

// splice is the text of outer with other text in place of inner.
func (f *file) splice(outer, inner *node, other string) string {
	return f.text[outer.Start:inner.Start] + other + f.text[inner.End:outer.End]
}

var lineEnds = strings.NewReplacer("\\\r\n", "", "\\\n", "", "\r", " ", "\n", " ")

// oneLine is like splice, but drops comments and line ends, so that the text fits into a #define.
func (f *file) oneLine(outer, inner *node, other string) string {
	var text strings.Builder
	at := outer.Start
	for n := range outer.All() {
		if n.Start >= at && (n == inner || n.Is("comment")) {
			text.WriteString(f.text[at:n.Start] + " ")
			if n == inner {
				text.WriteString(other + " ")
			}
			at = n.End
		}
	}
	return strings.TrimSpace(lineEnds.Replace(text.String() + f.text[at:outer.End]))
}

// canCopy reports whether an expression means the same when it is written a second time, on one line.
func canCopy(expression *node) bool {
	for n := range expression.All() {
		if n.Is("compound_statement", "raw_string_literal", "co_await_expression") || strings.HasPrefix(n.Kind, "preproc") ||
			n.Text == "__COUNTER__" || n.Text == "__LINE__" && n.Line != expression.Line {
			return false
		}
	}
	return true
}

// sign is the operator of an expression.
func sign(n *node) string {
	if operator := n.Field("operator"); operator != nil {
		return operator.Kind
	}
	return ""
}

func isBinary(n *node, signs ...string) bool {
	return n.Is("binary_expression") && slices.Contains(signs, sign(n))
}

func isLogical(n *node) bool { return isBinary(n, "&&", "||", "and", "or") }

func isNot(n *node) bool { return n.Is("unary_expression") && (sign(n) == "!" || sign(n) == "not") }

func isComparison(n *node) bool { return isBinary(n, "<", "<=", ">", ">=", "==", "!=") }

// only returns the single operand of n, or nil.
func only(n *node) *node {
	if operands := n.Operands(); len(operands) == 1 {
		return operands[0]
	}
	return nil
}

// previous returns the sibling before n, or nil.
func previous(n *node) *node {
	siblings := n.Parent.Operands()
	if i := slices.Index(siblings, n); i > 0 {
		return siblings[i-1]
	}
	return nil
}

// withParentheses returns the outermost of the parentheses around n, or n itself.
func withParentheses(n *node) *node {
	for n.Parent.Is("parenthesized_expression") || n.Parent.Is("condition_clause") && n.Role == "value" {
		n = n.Parent
	}
	return n
}

// hasWord reports whether one of the keywords stands directly in n.
func hasWord(n *node, words ...string) bool {
	return slices.ContainsFunc(n.Children, func(child *node) bool { return slices.Contains(words, child.Text) })
}

// decides returns the statement or the ?: whose whole condition n is, or nil.
func decides(n *node) *node {
	if outer := withParentheses(n); outer.Role == "condition" && !outer.Parent.Is("switch_statement") {
		// GNU's "a ?: b" yields its condition.
		if !outer.Parent.Is("conditional_expression") || outer.Parent.Field("consequence") != nil {
			return outer.Parent
		}
	}
	return nil
}

// isTested reports whether only the truth of n matters.
func isTested(n *node) bool {
	user := withParentheses(n).Parent
	return decides(n) != nil || isLogical(user) || isNot(user)
}
