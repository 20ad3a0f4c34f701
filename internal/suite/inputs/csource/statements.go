package csource

import "covpipe/internal/cc/syntax"

// A reach is how far a jump goes.
type reach int

const (
	outOfSwitch reach = iota // break
	outOfLoop                // continue
	outOfFunction
	outOfProgram
	reaches
)

func (w *walker) jump(r reach) {
	w.left[r] = w.or(w.left[r], w.here)
	w.here = never
}

// noJump is the reach of a construct at whose end no jump lands.
const noJump reach = -1

// enclose walks a construct at whose end the jumps of up to the given reach
// land. The program gets past it unless it took a longer one.
func (w *walker) enclose(landing reach, walk func()) {
	before, outer := w.here, w.left
	w.left = [reaches]term{never, never, never, never}
	walk()
	w.here = before
	for r := landing + 1; r < reaches; r++ {
		w.here = w.and(w.here, w.not(w.left[r]))
		outer[r] = w.or(outer[r], w.left[r])
	}
	w.left = outer
}

// statement walks a statement, which may be nil.
func (w *walker) statement(n *syntax.Node) {
	if n == nil || !w.step() {
		return
	}
	switch n.Kind {
	case "if_statement":
		w.ifElse(n)
	case "switch_statement":
		w.switchCases(n)
	case "while_statement", "for_statement", "for_range_loop":
		w.statement(n.Field("initializer"))
		w.loop(n.Field("condition"), n.Field("update"), n.Field("body"))
	case "do_statement": // The body may run any number of times, and the program goes on once the condition is false.
		w.loop(nil, nil, n.Field("body"))
		w.loop(n.Field("condition"), nil, nil)
	case "break_statement":
		w.jump(outOfSwitch)
	case "continue_statement":
		w.jump(outOfLoop)
	case "throw_statement":
		w.jump(outOfProgram)
	case "return_statement":
		w.returnValue(w.evaluate(last(n.Operands())).value)
	case "declaration":
		w.declaration(n)
	case "try_statement", "function_definition": // A macro such as FOR(i, n) { ... } looks like a function.
		w.statement(n.Field("body"))
	case "compound_statement", "expression_statement", "else_clause", "labeled_statement", "translation_unit",
		"preproc_if", "preproc_ifdef", "preproc_elif", "preproc_else", syntax.Error:
		w.block(n.Operands())
	default:
		w.evaluate(n)
	}
}

func (w *walker) block(statements []*syntax.Node) {
	for _, n := range statements {
		w.statement(n)
	}
}

func (w *walker) ifElse(n *syntax.Node) {
	decision := w.evaluate(n.Field("condition")).value
	w.branch(decision)
	before := w.here
	w.enclose(noJump, func() {
		w.here = w.and(before, decision)
		w.statement(n.Field("consequence"))
		if otherwise := n.Field("alternative"); otherwise != nil {
			w.here = w.and(before, w.not(decision))
			w.statement(otherwise)
		}
	})
}

func (w *walker) switchCases(n *syntax.Node) {
	value := w.evaluate(n.Field("condition")).value
	before, matched := w.here, never
	w.enclose(outOfSwitch, func() {
		w.here = never
		for _, arm := range n.Field("body").Operands() {
			statements := arm.Operands()
			fallingThrough, matches := w.here, w.not(matched)
			if label := arm.Field("value"); label != nil {
				matches = w.binary(opEqual, value, w.evaluate(label).value)
				matched, statements = w.or(matched, matches), statements[1:]
			}
			w.here = before
			w.branch(matches)
			w.here = w.or(fallingThrough, w.and(before, matches))
			w.block(statements)
		}
	})
}

func (w *walker) returnValue(value term) {
	f := w.frames[len(w.frames)-1]
	if f.result == unknown {
		f.result = value
	} else {
		f.result = w.choose(w.here, value, f.result)
	}
	w.jump(outOfFunction)
}
