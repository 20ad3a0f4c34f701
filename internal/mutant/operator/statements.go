package operator

import (
	"regexp"
	"slices"
)

// release matches the calls whose loss only wastes memory or time, which tests seldom see.
var release = regexp.MustCompile(`^(std::)?(free|fflush)$|(\.|->)reserve$`)

// statement deletes a call, an assignment or a jump.
func statement(f *file, n *node) []Edit {
	deletion := Edit{Form: Deleted, Replacement: ";"}
	effect := only(n)
	switch {
	case n.Is("break_statement") && endsSwitch(n), f.isSkippedCall(effect):
		return nil
	case n.Is("break_statement", "continue_statement", "goto_statement", "throw_statement"):
	case !n.Is("expression_statement") || n.Parent.Is("init_statement") || n.Parent.Parent.Is("parenthesized_expression"):
		return nil
	case effect.Is("call_expression"):
		if !f.isPlainCall(effect.Field("function").Text) || endsMain(n) {
			return nil
		}
	case effect.Is("assignment_expression") && sign(effect) == "=":
		if leavesUnset(n) {
			return nil
		}
		deletion.Probe = f.assignmentProbe(effect.Field("left"), effect.Field("right"))
	case !effect.Is("assignment_expression", "update_expression") && !isBinary(effect, "<<", ">>"):
		return nil
	}
	if !f.cxx && n.Is("expression_statement") && f.hasCompoundLiteral(n) {
		deletion.Form, deletion.Host = Skipped, spanOf(effect)
	}
	return []Edit{deletion}
}

var compoundLiteral = regexp.MustCompile(`\)\s*\{`)

// hasCompoundLiteral matters since such an object lives as long as its block, and the arm of an if is one.
func (f *file) hasCompoundLiteral(statement *node) bool {
	hasNone := func(m *macro) bool { return m.expression() == nil || !compoundLiteral.MatchString(m.body) }
	for n := range statement.All() {
		if n.Is("compound_literal_expression") || n.Is("identifier") && !f.macros.all(n.Text, hasNone) {
			return true
		}
	}
	return false
}

func isLast(n *node) bool { return slices.Index(n.Parent.Operands(), n) == len(n.Parent.Operands())-1 }

var success = regexp.MustCompile(`^(std::)?exit\s*\(\s*(0|EXIT_SUCCESS)\s*\)`)

// endsMain recognises an exit that does what the end of main would.
func endsMain(call *node) bool {
	function := call.Parent.Parent
	return success.MatchString(call.Text) && isLast(call) && function.Is("function_definition") && nameOf(function) == "main"
}

// endsSwitch recognises a break that does what the end of its switch would.
func endsSwitch(jump *node) bool {
	return jump.Parent.Is("case_statement") && isLast(jump) && isLast(jump.Parent)
}

func (f *file) isPlainCall(callee string) bool {
	return !specialCall.MatchString(callee) && !release.MatchString(callee) &&
		f.actsAsFunction(callee, func(m *macro) bool { return m.isOneStatement() && !specialCall.MatchString(m.body) })
}

// assignmentProbe tells whether an assignment changes its target.
func (f *file) assignmentProbe(target, value *node) Probe {
	if !f.hasNoEffect(target) || !f.hasNoEffect(value) || value.Is("initializer_list") {
		return Probe{}
	}
	return Probe{Original: f.oneLine(value, nil, ""), Mutated: f.oneLine(target, nil, "")}
}

// leavesUnset reports whether a statement may give a local variable its first value.
// Without it the program would compute with whatever the stack holds, and no verdict could be repeated.
func leavesUnset(assignment *node) bool {
	target := only(assignment).Field("left")
	for target.Is("field_expression") && sign(target) == "." {
		target = target.Field("argument")
	}
	declaresTarget := func(n *node) bool { return declaresUnset(n, target.Text) }
	for n := assignment; n.Parent != nil && !n.Is("function_definition"); n = n.Parent {
		siblings := n.Parent.Operands()
		for _, earlier := range slices.Backward(siblings[:slices.Index(siblings, n)]) {
			if effect := only(earlier); effect.Is("assignment_expression") && effect.Field("left").Text == target.Text {
				return false
			}
			if earlier.Is("declaration") && slices.ContainsFunc(earlier.Children, declaresTarget) {
				return true
			}
		}
	}
	return false
}

func declaresUnset(n *node, variable string) bool {
	if !isDeclarator(n) || n.Is("init_declarator") || hasWord(n.Parent, "static", "extern") {
		return false
	}
	name, c := declared(n)
	return name == variable && c != text
}
