package functions

import (
	"slices"
	"strconv"
	"strings"
)

// node is a function, and what one run of a test showed of it.
type node struct {
	*function
	isTestCode bool
	// body and label are set if a patch can make the function return at once.
	body  *body
	label string

	seen
}

// seen is what a trace shows of a function.
type seen struct {
	// calls holds the places in the trace of its first two calls, and callers the test code that was seen to call it.
	calls   []int
	callers []*node
	// stack holds the functions around its first call, from the innermost.
	stack     []*node
	byPointer bool
	// usesProduct says that product code ran during one of its calls.
	usesProduct bool
	// isHarness marks code outside the test code that runs the cases, and so is no product code.
	isHarness bool
}

// trace is the calls of one run.
type trace struct {
	// entered lists the functions in the order of their first calls.
	entered []*node
	// work holds the stack of each call that went from test code to product code.
	work [][]*node
}

// readTrace fills in the nodes, whose indexes are the IDs in the text.
func readTrace(text string, nodes []*node) *trace {
	for _, n := range nodes {
		n.seen = seen{}
	}
	t, place := &trace{}, 0
	for line := range strings.Lines(text) {
		kind, ids, _ := strings.Cut(line, " ")
		var stack []*node
		for id := range strings.FieldsSeq(ids) {
			if i, err := strconv.Atoi(id); err == nil && i >= 0 && i < len(nodes) {
				stack = append(stack, nodes[i])
			}
		}
		if place++; len(stack) > 0 {
			t.add(stack[0], stack[1:], place, kind == "p")
		}
	}
	harness := t.harnessFiles()
	for _, n := range nodes {
		n.isHarness = !n.isTestCode && harness[n.file]
	}
	t.work = slices.DeleteFunc(t.work, func(stack []*node) bool { return stack[0].isHarness })
	for _, stack := range t.work {
		for _, n := range stack {
			n.usesProduct = true
		}
	}
	t.trustNamedCases()
	return t
}

// trustNamedCases allows for a runner that goes through its cases several times, with other settings. A trace shows only
// what a function's first call does, and that one may return early.
func (t *trace) trustNamedCases() {
	runners := map[*node]bool{}
	isNamedCase := func(n *node) bool { return n.isDispatched() && n.isNamedTest() }
	for _, n := range t.entered {
		if isNamedCase(n) && n.usesProduct {
			runners[n.stack[0]] = true
		}
	}
	for _, n := range t.entered {
		n.usesProduct = n.usesProduct || isNamedCase(n) && runners[n.stack[0]] && !endingName.MatchString(n.name)
	}
}

func (t *trace) add(n *node, stack []*node, place int, byPointer bool) {
	if n.calls == nil {
		n.stack, n.byPointer, t.entered = stack, byPointer, append(t.entered, n)
	}
	if len(n.calls) < 2 {
		n.calls = append(n.calls, place)
	}
	switch {
	case len(stack) == 0:
	case !n.isTestCode && stack[0].isTestCode:
		t.work = append(t.work, append([]*node{n}, stack...))
	case !slices.Contains(n.callers, stack[0]):
		n.callers = append(n.callers, stack[0])
	}
}

// harnessFiles finds the files outside the test code that run it, as a vendored framework does. They call several of
// its functions that take nothing, whereas most of the product's callbacks get arguments. The rest are
// known by a runner in the test code around them.
func (t *trace) harnessFiles() map[string]bool {
	const several = 3
	callees, harness := map[string]int{}, map[string]bool{}
	isRunByTestCode := func(n *node) bool { return n.isDispatched() && n.stack[0].isTestCode }
	for _, n := range t.entered {
		if n.isDispatched() && n.parameters == 0 && !slices.ContainsFunc(n.stack, isRunByTestCode) {
			callees[n.stack[0].file]++
			harness[n.stack[0].file] = callees[n.stack[0].file] >= several
		}
	}
	return harness
}

// isDispatched reports whether a known caller reached this test code through a pointer.
func (n *node) isDispatched() bool { return n.isTestCode && n.byPointer && len(n.stack) > 0 }

// isCallback reports whether product code called the function.
func (n *node) isCallback() bool {
	return slices.ContainsFunc(n.stack, func(outer *node) bool { return !outer.isTestCode && !outer.isHarness })
}
