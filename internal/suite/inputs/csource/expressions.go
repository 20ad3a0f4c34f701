package csource

import (
	"fmt"
	"strings"
)

// maxTable is the longest array that is followed through an index that depends on the input.
const maxTable = 32

// An operand is the value of an expression, and its variable if it names one.
type operand struct {
	value    term
	name     string
	variable *variable
}

// A parser evaluates one expression by precedence climbing.
type parser struct {
	*walker
	tokens []token
}

func (w *walker) evaluate(tokens []token) operand {
	p := parser{w, tokens}
	result := p.expression(commaLevel)
	if len(p.tokens) > 0 { // it was not what it seemed
		return operand{}
	}
	return result
}

func (w *walker) arguments(tokens []token) (values []operand) {
	for _, argument := range splitAtCommas(tokens) {
		values = append(values, w.evaluate(argument))
	}
	return values
}

func (w *walker) named(name string) operand {
	return w.operand(name, w.lookUp(name))
}

func (w *walker) operand(name string, v *variable) operand {
	return operand{w.given(w.here, v.value), name, v}
}

func (p *parser) peek() token { return at(p.tokens, 0) }

func (p *parser) take() token {
	t := p.peek()
	p.tokens = p.tokens[min(1, len(p.tokens)):]
	return t
}

const (
	commaLevel      = 1
	assignmentLevel = 2
)

var precedence = map[string]int{
	",": commaLevel,
	"=": 2, "+=": 2, "-=": 2, "*=": 2, "/=": 2, "%=": 2, "&=": 2, "|=": 2, "^=": 2, "<<=": 2, ">>=": 2,
	"?": 3, "||": 4, "&&": 5, "|": 6, "^": 7, "&": 8, "==": 9, "!=": 9, "<": 10, "<=": 10, ">": 10, ">=": 10,
	"<<": 11, ">>": 11, "+": 12, "-": 12, "*": 13, "/": 13, "%": 13,
}

var operators = map[string]op{
	"+": opAdd, "-": opSubtract, "*": opMultiply, "/": opDivide, "%": opRemainder, "<<": opShiftLeft, ">>": opShiftRight,
	"&": opBitAnd, "|": opBitOr, "^": opBitXor, "==": opEqual, "<": opLess, "<=": opAtMost,
}

func (p *parser) expression(lowest int) operand {
	left := p.prefixed()
	for p.peek().kind == punctuation && precedence[p.peek().text] >= lowest {
		left = p.infix(left, p.take().text)
	}
	return left
}

func (p *parser) infix(left operand, operator string) operand {
	level := precedence[operator]
	switch {
	case operator == "&&":
		return operand{value: p.and(left.value, p.lastDecision(left.value, left.value, level))}
	case operator == "||":
		return operand{value: p.or(left.value, p.lastDecision(left.value, p.not(left.value), level))}
	case operator == "?":
		p.branch(left.value)
		then := p.under(left.value, commaLevel)
		p.take()
		return operand{value: p.choose(left.value, then, p.under(p.not(left.value), assignmentLevel))}
	case level == assignmentLevel:
		value := p.expression(assignmentLevel).value
		if operator != "=" {
			value = p.apply(strings.TrimSuffix(operator, "="), left.value, value)
		}
		p.assign(left.variable, value)
		return operand{value: value}
	}
	right := p.expression(level + 1)
	switch {
	case operator == ",":
		return right
	case operator == ">>" && left.variable != nil && left.variable.declared == streamType:
		p.read(right.variable)
		return left
	}
	return operand{value: p.apply(operator, left.value, right.value)}
}

// lastDecision evaluates the right side of && or ||, which runs only if needed.
func (p *parser) lastDecision(first, needed term, level int) term {
	p.branch(first)
	before := p.here
	p.here = p.and(before, needed)
	last := p.expression(level + 1).value
	p.branch(last)
	p.here = before
	return last
}

// under evaluates an arm of ?:.
func (p *parser) under(condition term, level int) term {
	before := p.here
	p.here = p.and(before, condition)
	value := p.expression(level).value
	p.here = before
	return value
}

func (w *walker) apply(operator string, a, b term) term {
	switch operator {
	case "!=":
		return w.not(w.binary(opEqual, a, b))
	case ">":
		return w.binary(opLess, b, a)
	case ">=":
		return w.binary(opAtMost, b, a)
	}
	return w.binary(operators[operator], a, b)
}

func (p *parser) prefixed() operand {
	if !p.step() {
		p.tokens = nil
	}
	switch t := p.peek(); {
	case t.is("&", "*", "+"): // a pointer stands for what it points at
		p.take()
		return p.prefixed()
	case t.is("-", "~", "!"):
		p.take()
		return operand{value: p.negate(t.text, p.prefixed().value)}
	case t.is("++", "--"):
		p.take()
		return operand{value: p.increment(p.prefixed(), t)}
	case t.is("(") && isCast(t.inner):
		p.take()
		return operand{value: p.cast(p.prefixed().value, typeOf(t.inner))}
	}
	return p.suffixed(p.primary())
}

func isCast(tokens []token) bool {
	return declaredName(tokens) == len(tokens)-1 && typeOf(tokens) != otherType
}

func (w *walker) negate(operator string, t term) term {
	switch operator {
	case "!":
		return w.not(t)
	case "~":
		return w.binary(opSubtract, w.constant(-1, false), t)
	}
	return w.binary(opSubtract, never, t)
}

func (w *walker) increment(target operand, operator token) term {
	value := w.apply(operator.text[:1], target.value, always)
	w.assign(target.variable, value)
	return value
}

func (p *parser) primary() operand {
	if len(p.tokens) == 0 {
		return operand{}
	}
	n, isFloat, isNumber := numberAt(p.tokens, 0)
	t := p.take()
	var typeArgument []token
	if t.is("static_cast", "numeric_limits") {
		typeArgument, p.tokens = cut(p.tokens, ">")
	}
	switch {
	case t.is("static_cast"):
		return operand{value: p.cast(p.evaluate(p.take().inner).value, typeOf(typeArgument))}
	case isNumber:
		if t.is("numeric_limits") {
			p.take() // the member
			p.take() // its brackets
		}
		return operand{value: p.constant(n.Real, isFloat)}
	case t.kind == quotation:
		return operand{value: p.constant(Code(t.text), false)}
	case t.is("("):
		return p.evaluate(t.inner)
	case t.is("true"):
		return operand{value: always}
	case t.is("false"):
		return operand{value: never}
	case t.kind == identifier:
		return p.named(t.text)
	}
	return operand{}
}

func (p *parser) suffixed(left operand) operand {
	for p.peek().is("(", "[", ".", "->", "++", "--") && p.step() {
		switch t := p.take(); {
		case t.is("("):
			if len(t.inner) == 1 && t.inner[0].is("{") { // as in min({a, b, c})
				t = t.inner[0]
			}
			left = operand{value: p.call(left.name, p.arguments(t.inner))}
		case t.is("["):
			left = p.element(left, p.evaluate(t.inner).value)
		case t.is(".", "->"):
			// Members go by their own name, whatever object they belong to.
			member := p.take().text
			left = p.operand(member, p.global(member))
		default:
			p.increment(left, t)
		}
	}
	return left
}

func (w *walker) element(array operand, index term) operand {
	place, fixed := w.valueOf(index)
	switch {
	case array.variable == nil:
		return operand{}
	case array.name == "argv" && fixed && place >= 1 && place <= maxSteps:
		return operand{value: w.input(int(place) - 1)}
	case index == never && array.value != unknown: // a word of one letter is that letter
		return operand{value: array.value}
	case array.variable.elements == nil && fixed:
		return w.named(fmt.Sprint(array.name, "[", place))
	case len(array.variable.elements) > maxTable:
		return operand{}
	}
	value := unknown
	for i, element := range array.variable.elements {
		value = w.choose(w.binary(opEqual, index, w.constant(float64(i), false)), element, value)
	}
	return operand{value: value}
}
