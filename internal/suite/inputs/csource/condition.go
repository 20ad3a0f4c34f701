package csource

import (
	"math"
	"slices"
)

// maxConditionSize bounds the time of one call of Distance.
const maxConditionSize = 600

// Condition says which inputs lead to one way of a branch.
type Condition struct {
	// Inputs are the places, among the words of a test, that it depends on.
	Inputs []int
	// Constants are the numbers in it.
	Constants []float64

	nodes []node // the last is the whole condition
}

// extract copies out the part of the formula that root needs, unless it is too large.
func (f *formula) extract(root term) (c Condition, ok bool) {
	needed := []term{root}
	renamed := map[term]term{root: 0}
	for i := 0; i < len(needed); i++ {
		if len(needed) > maxConditionSize {
			return c, false
		}
		n := f.nodes[needed[i]]
		for _, operand := range [...]term{n.a, n.b, n.c} {
			if _, seen := renamed[operand]; !seen {
				renamed[operand] = 0
				needed = append(needed, operand)
			}
		}
	}
	slices.Sort(needed)
	for i, t := range needed {
		renamed[t] = term(i)
		n := f.nodes[t]
		n.a, n.b, n.c = renamed[n.a], renamed[n.b], renamed[n.c]
		c.nodes = append(c.nodes, n)
		switch n.op {
		case opInput:
			c.Inputs = append(c.Inputs, int(n.value))
		case opConstant:
			c.Constants = append(c.Constants, n.value)
		}
	}
	return c, len(c.Inputs) > 0
}

// Distance returns a measure of how far a test's words are from meeting the
// condition: 0 if they do, or if that hangs on something unknown. The measure
// is not safe for concurrent use.
func (c Condition) Distance() func(words []float64) float64 {
	outcomes := make([]outcome, len(c.nodes))
	return func(words []float64) float64 {
		for i := range c.nodes {
			n := &c.nodes[i]
			if n.op == opInput && n.value < float64(len(words)) {
				outcomes[i] = number(words[int(n.value)])
			} else {
				outcomes[i] = n.evaluate(outcomes[n.a], outcomes[n.b], outcomes[n.c])
			}
		}
		return outcomes[len(outcomes)-1].toTrue
	}
}

// An outcome is a term's value, with its distances from being true and false.
// Both are 0 where the value is unknown.
type outcome struct{ value, toTrue, toFalse float64 }

func number(x float64) outcome {
	switch {
	case math.IsNaN(x):
		return outcome{value: x}
	case x == 0:
		return outcome{toTrue: penalty(0)}
	}
	return outcome{value: x, toFalse: penalty(x)}
}

func truth(toTrue, toFalse float64) outcome {
	switch {
	case toTrue > 0:
		return outcome{0, toTrue, toFalse}
	case toFalse > 0:
		return outcome{1, toTrue, toFalse}
	}
	return outcome{value: math.NaN()}
}

// penalty grows like the logarithm of a gap, so that no one comparison drowns
// the others. A float's bits give that without a maths library.
func penalty(gap float64) float64 {
	const unmet = 4
	return unmet + float64(float64(math.Float64bits(1+math.Abs(gap))-math.Float64bits(1))/(1<<52))
}

func compare(holds bool, gap float64) outcome {
	switch {
	case math.IsNaN(gap):
		return number(gap)
	case holds:
		return truth(0, penalty(gap))
	}
	return truth(penalty(gap), 0)
}

func (n *node) evaluate(a, b, c outcome) outcome {
	switch x, y := a.value, b.value; n.op {
	case opConstant:
		return number(n.value)
	case opEqual:
		return compare(x == y, x-y)
	case opLess:
		return compare(x < y, x-y)
	case opAtMost:
		return compare(x <= y, x-y)
	case opNot:
		return truth(a.toFalse, a.toTrue)
	case opAnd:
		return truth(a.toTrue+b.toTrue, min(a.toFalse, b.toFalse))
	case opOr:
		return truth(min(a.toTrue, b.toTrue), a.toFalse+b.toFalse)
	case opSelect:
		chosen := outcome{c.value, min(a.toTrue+b.toTrue, a.toFalse+c.toTrue), min(a.toTrue+b.toFalse, a.toFalse+c.toFalse)}
		if a.toTrue == 0 {
			chosen.value = b.value
		}
		return chosen
	}
	return number(n.calculate(a.value, b.value))
}

// calculate uses only operations that IEEE 754 defines exactly.
func (n *node) calculate(x, y float64) float64 {
	switch n.op {
	case opAdd:
		return x + y
	case opSubtract:
		return x - y
	case opMultiply:
		return float64(x * y) // the conversion forbids a fused multiply-add
	case opTruncate:
		return math.Trunc(x)
	case opFloor:
		return math.Floor(x)
	case opAbs:
		return math.Abs(x)
	case opSqrt:
		return math.Sqrt(x)
	case opDivide:
		if n.isFloat && y != 0 {
			return x / y
		}
	}
	if math.IsNaN(x) || math.IsNaN(y) {
		return math.NaN()
	}
	return n.calculateWhole(Truncate(x), Truncate(y))
}

func (n *node) calculateWhole(x, y int64) float64 {
	switch {
	case n.op == opDivide && y != 0:
		return float64(x / y)
	case n.op == opRemainder && y != 0:
		return float64(x % y)
	case n.op == opShiftLeft && y >= 0:
		return float64(x << y)
	case n.op == opShiftRight && y >= 0:
		return float64(x >> y)
	case n.op == opBitAnd:
		return float64(x & y)
	case n.op == opBitOr:
		return float64(x | y)
	case n.op == opBitXor:
		return float64(x ^ y)
	}
	return math.NaN()
}
