package operator

import "regexp"

// probe compares the original with a replacement for n. It takes in as much of the expression around n as is safe,
// since most differences die there: x < 10 and x < 11 agree for all but one x. It is empty if n has side effects.
func (f *file) probe(n *node, replacement string) Probe {
	if !f.isPure(n) {
		return Probe{}
	}
	top := n
	for f.passesOn(top) {
		top = top.Parent
	}
	return Probe{Original: f.oneLine(top, nil, ""), Mutated: f.oneLine(top, n, "("+replacement+")"), Tested: isTested(top)}
}

// passesOn reports whether n's parent can be evaluated with any value in place of n, and without side effects.
func (f *file) passesOn(n *node) bool {
	parent := n.Parent
	switch {
	case parent.Role == "condition" && parent.Is("parenthesized_expression"):
		return false
	case isLogical(parent) && n.Role == "left":
		// The left side may be what keeps the right one from following a null pointer.
		return f.needsNoGuard(parent)
	case isBinary(parent, "/", "%") && n.Role == "right":
		return false
	}
	return parent.Is("parenthesized_expression", "unary_expression", "binary_expression") && f.isPure(parent)
}

// needsNoGuard reports whether the right side of an && or || may be evaluated whatever the left side gives.
// That is so if all that could trap in it is something that the left side always does too.
func (f *file) needsNoGuard(logical *node) bool {
	if !f.hasNoEffect(logical) {
		return false
	}
	done := map[string]bool{"": true}
	first := logical.Field("left")
	for n := range first.All() {
		if isUnconditional(n, first) {
			done[risk(n)] = true
		}
	}
	for n := range logical.Field("right").All() {
		if !done[risk(n)] {
			return false
		}
	}
	return true
}

// risk names what could trap in n itself, and is empty if nothing could.
func risk(n *node) string {
	switch {
	case n.Is("field_expression") && sign(n) == "->":
		return "*" + n.Field("argument").Text
	case n.Is("pointer_expression", "subscript_expression", "call_expression"), isBinary(n, "/", "%"):
		return n.Text
	}
	return ""
}

// isUnconditional reports whether n is evaluated whenever the expression around it is. A macro may pass over its arguments.
func isUnconditional(n, around *node) bool {
	for ; n != around; n = n.Parent {
		if isLogical(n.Parent) && n.Role == "right" || n.Parent.Is("conditional_expression", "argument_list", "sizeof_expression") {
			return false
		}
	}
	return true
}

// pureCall matches the functions of the standard libraries that only compute a value.
var pureCall = regexp.MustCompile(`^(std::)?(str(n?len|n?cmp|r?chr)|memcmp|` +
	`is(al(num|pha)|digit|xdigit|space|upper|lower|print|punct|nan)|` +
	`to(upper|lower)|[fl]?abs|min|max)$|^static_cast<|(\.|->)(size|length|empty|c?begin|c?end)$`)

// readGetters notes, for each name, whether all functions of that name are getters.
func (f *file) readGetters(getters map[string]bool) {
	for n := range f.root.All() {
		if n.Is("function_definition") {
			body := only(n.Field("body"))
			name := shortName(nameOf(n))
			earlier, seen := getters[name]
			getters[name] = (earlier || !seen) && body.Is("return_statement") && f.isPure(only(body))
		}
	}
}

// hasNoEffect reports whether an expression can be left out without changing anything. In C++, any operator of
// an object may have an effect: a map's [] creates the item. So only numbers and pointers qualify.
func (f *file) hasNoEffect(expression *node) bool {
	if !f.isPure(expression) {
		return false
	}
	for n := range expression.All() {
		isOperand := n.Is("identifier", "field_expression", "call_expression", "subscript_expression", "pointer_expression")
		isOwner := n.Parent.Is("field_expression") && sign(n.Parent) == "."
		if f.cxx && isOperand && !isOwner && n.Role != "function" && f.classOf(n) != number && f.classOf(n) != pointer {
			return false
		}
	}
	return true
}

// isPure reports whether an expression can be evaluated again without changing anything more.
func (f *file) isPure(expression *node) bool {
	if !f.looksPure(expression) {
		return false
	}
	for n := range expression.All() {
		if n.Is("identifier") && !f.macros.all(n.Text, func(m *macro) bool { return f.looksPure(m.expression()) }) {
			return false
		}
	}
	return true
}

// looksPure is isPure without a look at the bodies of the macros that the expression uses.
func (f *file) looksPure(expression *node) bool {
	if expression == nil || !canCopy(expression) {
		return false
	}
	for n := range expression.All() {
		switch {
		case n.Is("assignment_expression", "update_expression", "new_expression", "delete_expression", "compound_literal_expression"):
			return false
		case f.cxx && isBinary(n, "<<", ">>"): // These may be a stream's.
			return false
		case n.Is("call_expression"):
			callee := n.Field("function").Text
			isMacro := f.macros[callee] != nil && f.macros[callee][0].parameters != nil
			isGetter, isOwn := f.getters[shortName(callee)]
			if !isMacro && (isOwn && !isGetter || !f.getters[callee] && !pureCall.MatchString(callee)) {
				return false
			}
		}
	}
	return true
}
