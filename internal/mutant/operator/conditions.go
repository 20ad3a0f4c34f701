package operator

// isCondition is true for an expression without the parentheses around it, unless it is a literal, as in while (1).
func isCondition(n *node) bool {
	return isTested(n) && !n.Is("parenthesized_expression", "condition_clause", "declaration", "number_literal", "true", "false")
}

// logical swaps && and ||, and removes each of their clauses.
func logical(f *file, n *node) (edits []Edit) {
	if isAnd(n) {
		edits = f.swap(n, "||")
	} else if isLogical(n) {
		edits = f.swap(n, "&&")
	}
	if user := withParentheses(n).Parent; isCondition(n) && isLogical(user) && sign(n) != sign(user) {
		edits = append(edits, f.force(n, isAnd(user)))
	}
	return edits
}

func isAnd(n *node) bool { return isBinary(n, "&&", "and") }

// condition makes a decision always go one way. A loop is not made endless, as any test would notice that.
func condition(f *file, n *node) []Edit {
	switch decision := decides(n); {
	case decision == nil || !isCondition(n):
		return nil
	case decision.Is("if_statement", "conditional_expression"):
		return []Edit{f.force(n, true), f.force(n, false)}
	}
	return []Edit{f.force(n, false)}
}

// force gives a condition a fixed value, and keeps its side effects.
func (f *file) force(n *node, value bool) Edit {
	e, literal, joint := Edit{Form: AlwaysFalse}, "0", " && "
	if value {
		e, literal, joint = Edit{Form: AlwaysTrue}, "1", " || "
	}
	e.Probe, e.Replacement = f.probe(n, literal), "(("+f.source(n)+")"+joint+literal+")"
	if f.hasNoEffect(n) {
		e.Form, e.Code, e.Replacement = Truth, literal, literal
	} else if f.cxx {
		e.Probe = Probe{} // Evaluating it again could change something.
		// C++ may overload && and ||, and takes (T()) && 0 for a cast.
		e.Replacement = "((" + f.source(n) + ") ? " + literal + " : " + literal + ")"
	}
	return e
}
