package csource

import "math"

type op uint8

const (
	opUnknown op = iota // evaluates to NaN
	opConstant
	opInput
	opAdd
	opSubtract
	opMultiply
	opDivide
	opRemainder
	opShiftLeft
	opShiftRight
	opBitAnd
	opBitOr
	opBitXor
	opTruncate
	opFloor
	opAbs
	opSqrt
	opEqual
	opLess
	opAtMost
	opNot
	opAnd
	opOr
	opSelect // a ? b : c
)

// A term is a value that depends on the program's input, named by its place in a formula.
type term int32

// Every formula starts with these terms.
const (
	unknown term = iota
	never        // the constant 0
	always       // the constant 1
)

type node struct {
	op      op
	isFloat bool
	a, b, c term
	// value is a constant, or the place of an input among the words of a test.
	value float64
}

// A formula stores each term once, after its operands.
type formula struct {
	nodes []node
	terms map[node]term
}

func newFormula() *formula {
	f := &formula{terms: map[node]term{}}
	f.store(node{op: opUnknown})
	f.constant(0, false)
	f.constant(1, false)
	return f
}

func (f *formula) store(n node) term {
	t, known := f.terms[n]
	if !known {
		t = term(len(f.nodes))
		f.nodes = append(f.nodes, n)
		f.terms[n] = t
	}
	return t
}

func (f *formula) constant(x float64, isFloat bool) term {
	if math.IsNaN(x) {
		return unknown
	}
	return f.store(node{op: opConstant, value: x, isFloat: isFloat})
}

func (f *formula) input(place int) term { return f.store(node{op: opInput, value: float64(place)}) }

func (f *formula) valueOf(t term) (x float64, isConstant bool) {
	return f.nodes[t].value, f.nodes[t].op == opConstant
}

// binary builds arithmetic or a comparison, and works out at once what it can.
func (f *formula) binary(o op, a, b term) term {
	if a == unknown || b == unknown {
		return unknown
	}
	n := node{op: o, a: a, b: b}
	n.isFloat = o == opSqrt || o == opFloor || (o <= opRemainder || o == opAbs) && (f.nodes[a].isFloat || f.nodes[b].isFloat)
	x, xFixed := f.valueOf(a)
	y, yFixed := f.valueOf(b)
	if xFixed && yFixed {
		return f.constant(n.evaluate(number(x), number(y), outcome{}).value, n.isFloat)
	}
	return f.store(n)
}

func (f *formula) unary(o op, a term) term { return f.binary(o, a, never) }

// convert is a cast to a floating or an integer type.
func (f *formula) convert(t term, toFloat bool) term {
	switch {
	case f.nodes[t].isFloat == toFloat:
		return t
	case toFloat:
		return f.binary(opAdd, t, f.constant(0, true))
	}
	return f.unary(opTruncate, t)
}

func (f *formula) not(t term) term { return f.unary(opNot, t) }

func (f *formula) and(a, b term) term { return f.connect(opAnd, a, b, always, never) }

func (f *formula) or(a, b term) term { return f.connect(opOr, a, b, never, always) }

func (f *formula) connect(o op, a, b, neutral, decisive term) term {
	switch {
	case a == decisive || b == decisive:
		return decisive
	case a == neutral || a == b:
		return b
	case b == neutral:
		return a
	}
	return f.store(node{op: o, a: a, b: b})
}

func (f *formula) choose(condition, then, otherwise term) term {
	switch {
	case condition == always || then == otherwise:
		return then
	case condition == never:
		return otherwise
	}
	isFloat := f.nodes[then].isFloat || f.nodes[otherwise].isFloat
	return f.store(node{op: opSelect, a: condition, b: then, c: otherwise, isFloat: isFloat})
}

// given simplifies a choice whose condition is the premise, or one of those it was narrowed from.
func (f *formula) given(premise, t term) term {
	choice := f.nodes[t]
	if choice.op != opSelect {
		return t
	}
	for premise > choice.a && f.nodes[premise].op == opAnd {
		premise = f.nodes[premise].a
	}
	if premise == choice.a {
		return choice.b
	}
	return t
}
