package operator

import "strings"

// swap makes an edit for each other operator that could stand in n.
func (f *file) swap(n *node, others ...string) (edits []Edit) {
	if !canCopy(n) {
		return nil
	}
	for _, other := range others {
		operator := n.Field("operator")
		e := Edit{Replacement: f.splice(n, operator, other), Code: f.oneLine(n, operator, other)}
		if after := f.text[operator.End:n.End]; strings.IndexAny(after, "+-*&") == 0 { // a+-b must not become a--b.
			e.Replacement = f.splice(n, operator, other+" ")
		}
		// The new operator may bind less tightly than the ones around it.
		if n.Parent.Is("binary_expression") && (isLogical(n) || !isLogical(n.Parent)) {
			e.Replacement = "(" + e.Replacement + ")"
		}
		e.Like = f.like(n)
		if !isLogical(n) || f.needsNoGuard(n) {
			e.Probe = f.probe(n, e.Code)
		}
		edits = append(edits, e)
	}
	return edits
}

// like is for an edit that may change the type of n. In C++ that can choose another overload. In C, the edits only promote it.
func (f *file) like(n *node) string {
	if !f.cxx || n.Is("number_literal", "char_literal", "true", "false") {
		return ""
	}
	return f.oneLine(n, nil, "")
}

// replace makes the edit that puts a text in place of an operand, which it writes as %s.
func (f *file) replace(n *node, text string) Edit {
	code := strings.ReplaceAll(text, "%s", f.oneLine(n, nil, ""))
	e := Edit{Replacement: strings.ReplaceAll(text, "%s", f.source(n)), Code: code, Like: f.like(n), Probe: f.probe(n, code)}
	// A char plus one is an int, but the operation that uses it mostly keeps its type. A stream may come from a macro that is no operand.
	if user := withParentheses(n).Parent; e.Like != "" && user.Is("binary_expression") && !isBinary(user, "<<", ">>") && canCopy(user) {
		e.Host, e.Code, e.Like = spanOf(user), f.oneLine(user, n, code), f.like(user)
	}
	return e
}

// nearestComparisons gives, for each comparison, those that differ from it in only one of the cases less, equal and greater.
// A test that kills these, and the comparison's replacement by a constant, kills all other comparisons too.
var nearestComparisons = map[string][]string{
	"<": {"<=", "!="}, "<=": {"<", "=="}, ">": {">=", "!="}, ">=": {">", "=="}, "==": {"<=", ">="}, "!=": {"<", ">"},
}

func relational(f *file, n *node) []Edit {
	if !isComparison(n) {
		return nil
	}
	// Pointers and objects often have no order, or none that means anything.
	operands := max(f.classOf(n.Field("left")), f.classOf(n.Field("right")))
	ordered := operands == number || operands == unknown && !f.cxx
	switch {
	case sign(n) == "==" && !ordered:
		return f.swap(n, "!=")
	case sign(n) == "!=" && !ordered:
		return f.swap(n, "==")
	}
	return f.swap(n, nearestComparisons[sign(n)]...)
}

var otherArithmetic = map[string]string{
	"+": "-", "-": "+", "*": "+", "/": "*", "%": "/", "+=": "-=", "-=": "+=", "*=": "+=", "/=": "*=", "%=": "/=", "++": "--", "--": "++",
}

func arithmetic(f *file, n *node) []Edit {
	other := otherArithmetic[sign(n)]
	left, right := f.classOf(n.Field("left")), f.classOf(n.Field("right"))
	switch {
	case other == "" || left == text || right == text || right == pointer:
		return nil
	case n.Is("update_expression") && (isStep(n) || isStep(n.Parent) || n.Parent.Is("comma_expression")):
		return nil // A counter that runs backwards is as plain a fault as one that is deleted.
	case n.Is("update_expression") && f.cxx && f.classOf(n.Field("argument")) == unknown:
		return nil // Many iterators cannot go back.
	case n.Is("assignment_expression", "update_expression"), isComputation(n):
		return f.swap(n, other)
	}
	return nil
}

// isComputation is false for "T * x;" and "out << x;", which only look like arithmetic.
func isComputation(n *node) bool {
	user := n.Parent
	for user.Is("binary_expression") {
		user = user.Parent
	}
	return n.Is("binary_expression") && !user.Is("expression_statement")
}

var otherBitwise = map[string]string{
	"&": "|", "|": "&", "^": "|", "<<": ">>", ">>": "<<", "&=": "|=", "|=": "&=", "^=": "|=", "<<=": ">>=", ">>=": "<<=",
}

func bitwise(f *file, n *node) []Edit {
	other := otherBitwise[sign(n)]
	mayBeStream := f.cxx && isBinary(n, "<<", ">>") && f.classOf(n.Field("left")) != number
	if other == "" || mayBeStream || !n.Is("assignment_expression") && !isComputation(n) {
		return nil
	}
	return f.swap(n, other)
}

// negation drops a minus sign, a ~ or a !, and negates the condition of an if or a ?: that has none.
func negation(f *file, n *node) []Edit {
	operand := n.Field("argument")
	switch {
	case isNot(n) && isTested(n):
		return []Edit{{Form: Negated, Replacement: f.source(operand)}}
	case isNot(n):
		return []Edit{{Form: Negated, Replacement: "!" + f.source(n)}}
	case isCondition(n) && decides(n).Is("if_statement", "conditional_expression") && !isBinary(n, "==", "!="):
		return []Edit{{Form: Negated, Replacement: "!(" + f.source(n) + ")"}}
	case n.Is("unary_expression") && (sign(n) == "-" || sign(n) == "~") && canCopy(n):
		code := f.oneLine(operand, nil, "")
		return []Edit{{Replacement: f.source(operand), Code: code, Like: f.like(n), Probe: f.probe(n, code)}}
	}
	return nil
}
