package csource

import (
	"fmt"
	"strings"

	"covpipe/internal/cc/syntax"
)

// maxTable is the longest array that is followed through an index that depends on the input.
const maxTable = 32

// An operand is the value of an expression, and its variable if it names one.
type operand struct {
	value    term
	name     string
	variable *variable
}

// evaluate walks an expression, which may be nil. The value of one that it does not understand is unknown.
func (w *walker) evaluate(n *syntax.Node) operand {
	if n == nil || !w.step() {
		return operand{}
	}
	if number, isFloat, ok := numberOf(n); ok {
		return operand{value: w.literal(n, number.Real, isFloat)}
	}
	switch n.Kind {
	case "identifier", "qualified_identifier", "type_identifier", "primitive_type", "template_function", "null":
		return w.named(nameOf(n))
	case "field_expression":
		// Members go by their own name, whatever object they belong to.
		w.evaluate(n.Field("argument"))
		member := nameOf(n.Field("field"))
		return w.operand(member, w.global(member))
	case "subscript_expression":
		return w.element(w.evaluate(n.Field("argument")), w.evaluate(last(n.Operands())).value)
	case "pointer_expression": // A pointer is treated as what it points at.
		return w.evaluate(n.Field("argument"))
	case "binary_expression":
		return w.binaryExpression(n)
	case "parenthesized_expression", "comma_expression", "condition_clause", "subscript_argument_list", "parameter_declaration":
		var result operand
		for _, part := range n.Operands() {
			result = w.evaluate(part)
		}
		return result
	}
	return operand{value: w.compute(n)}
}

// compute walks an expression that names no variable.
func (w *walker) compute(n *syntax.Node) term {
	switch n.Kind {
	case "true":
		return always
	case "false":
		return never
	case "string_literal", "raw_string_literal":
		return w.constant(Code(decode(n)), false)
	case "unary_expression":
		return w.negate(operatorOf(n), w.evaluate(n.Field("argument")).value)
	case "cast_expression":
		return w.cast(w.evaluate(n.Field("value")).value, typeOf(n.Field("type")))
	case "call_expression":
		return w.callExpression(n.Field("function"), n.Field("arguments"))
	case "update_expression":
		target := w.evaluate(n.Field("argument"))
		value := w.apply(operatorOf(n)[:1], target.value, always)
		w.assign(target.variable, value)
		if n.Children[0].Named { // x++ gives the value from before.
			return target.value
		}
		return value
	case "assignment_expression":
		target, value := w.evaluate(n.Field("left")), w.evaluate(n.Field("right")).value
		if operator := operatorOf(n); operator != "=" {
			value = w.apply(strings.TrimSuffix(operator, "="), target.value, value)
		}
		w.assign(target.variable, value)
		return value
	case "conditional_expression":
		decision := w.evaluate(n.Field("condition")).value
		w.branch(decision)
		return w.choose(decision, w.under(decision, n.Field("consequence"), false), w.under(w.not(decision), n.Field("alternative"), false))
	}
	return unknown
}

// literal treats a minus sign as an operator, although the parser makes it part of a number.
func (w *walker) literal(n *syntax.Node, x float64, isFloat bool) term {
	if strings.HasPrefix(n.Text, "-") {
		return w.negate("-", w.constant(-x, isFloat))
	}
	return w.constant(x, isFloat)
}

func operatorOf(n *syntax.Node) string { return n.Field("operator").Kind }

func (w *walker) binaryExpression(n *syntax.Node) operand {
	left, operator := w.evaluate(n.Field("left")), operatorOf(n)
	switch operator {
	case "&&", "and":
		w.branch(left.value)
		return operand{value: w.and(left.value, w.under(left.value, n.Field("right"), true))}
	case "||", "or":
		needed := w.not(left.value)
		w.branch(left.value)
		return operand{value: w.or(left.value, w.under(needed, n.Field("right"), true))}
	}
	right := w.evaluate(n.Field("right"))
	if operator == ">>" && left.variable != nil && left.variable.declared == streamType {
		w.read(right.variable)
		return left
	}
	return operand{value: w.apply(operator, left.value, right.value)}
}

// under evaluates what runs only if a condition holds: an arm of ?:, or the right side of && or ||, which is a branch itself.
func (w *walker) under(condition term, n *syntax.Node, isBranch bool) term {
	before := w.here
	w.here = w.and(before, condition)
	value := w.evaluate(n).value
	if isBranch {
		w.branch(value)
	}
	w.here = before
	return value
}

var operators = map[string]op{
	"+": opAdd, "-": opSubtract, "*": opMultiply, "/": opDivide, "%": opRemainder, "<<": opShiftLeft, ">>": opShiftRight,
	"&": opBitAnd, "|": opBitOr, "^": opBitXor, "==": opEqual, "<": opLess, "<=": opAtMost,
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

func (w *walker) negate(operator string, t term) term {
	switch operator {
	case "!", "not":
		return w.not(t)
	case "~":
		return w.binary(opSubtract, w.constant(-1, false), t)
	case "-":
		return w.binary(opSubtract, never, t)
	}
	return t
}

func (w *walker) callExpression(function, list *syntax.Node) term {
	name := w.evaluate(function).name
	if parts := list.Operands(); len(parts) == 1 && parts[0].Is("initializer_list") { // as in min({a, b, c})
		list = parts[0]
	}
	arguments := w.arguments(list)
	if name == "static_cast" && len(arguments) == 1 {
		return w.cast(arguments[0].value, typeOf(function.Field("arguments")))
	}
	return w.call(name, arguments)
}

func (w *walker) arguments(list *syntax.Node) (values []operand) {
	for _, argument := range list.Operands() {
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
