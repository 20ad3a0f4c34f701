package functions

import (
	"regexp"
	"slices"
	"strings"
)

// What a run does mostly tells the cases from the rest. Names decide only what it leaves open. A function
// that is wrongly left out costs only time, since it then runs with every case.
var (
	fixtureName = regexp.MustCompile(`(?i)^(set_?up|tear_?down)|(set_?up|tear_?down)$`)
	// endingName is for the last function of a run, which may be what turns the failures into an exit status.
	endingName = regexp.MustCompile(`(?i)summar|report|result|fini|final|done|clean|exit|end$`)
)

func (n *node) isNamedTest() bool { return strings.Contains(strings.ToLower(n.label+n.name), "test") }

// mayBeCase reports whether a function acts like a case or a group of them: it tries the product, for one caller that
// gives it nothing to work on. A function that prints the results does not pass, so a patch cannot hide a failure.
func (n *node) mayBeCase() bool {
	// One parameter is mostly the runner's own state.
	isGivenNothing := n.parameters == 0 || n.byPointer || n.parameters == 1 && (n.isNamedTest() || len(n.stack) == 1 && len(n.calls) == 1)
	return n.isTestCode && n.body != nil && n.usesProduct && isGivenNothing && !n.isCallback() && len(n.callers) <= 1
}

// tree holds the functions that may be cases, each below the nearest one that was around its first call.
type tree struct {
	// below has the topmost functions under nil.
	below map[*node][]*node
	// works marks the functions that use the product outside of those below them.
	works map[*node]bool
	// isListed says that the user named the functions.
	isListed bool
}

// cases returns the functions that are cases, in the order that they ran. None of them calls another.
// If listed is not empty, they are among those.
func (t *trace) cases(listed []*node) []*node {
	tr := tree{below: map[*node][]*node{}, works: map[*node]bool{}, isListed: listed != nil}
	members := map[*node]bool{}
	for _, n := range listed {
		members[n] = true
	}
	nearest := func(stack []*node) *node {
		if i := slices.IndexFunc(stack, func(n *node) bool { return members[n] }); i >= 0 {
			return stack[i]
		}
		return nil
	}
	for _, n := range t.entered {
		if members[n] || !tr.isListed && n.mayBeCase() {
			outer := nearest(n.stack)
			members[n], tr.below[outer] = true, append(tr.below[outer], n)
		}
	}
	for _, stack := range t.work {
		tr.works[nearest(stack)] = true
	}
	return tr.casesBelow(nil)
}

func (tr tree) casesBelow(outer *node) (cases []*node) {
	siblings := tr.below[outer]
	alike := siblings
	if !tr.isListed {
		alike = alikeAmong(siblings)
	}
	for _, n := range siblings {
		if inner := tr.casesBelow(n); len(inner) > 1 && (len(siblings) == 1 || tr.isGroup(n, inner)) {
			cases = append(cases, inner...)
		} else if slices.Contains(alike, n) {
			cases = append(cases, n)
		}
	}
	return cases
}

// isGroup tells a function that runs cases from a case that has helpers.
func (tr tree) isGroup(n *node, inner []*node) bool {
	const several = 3
	return tr.isListed || most(inner, (*node).isNamedTest) ||
		len(inner) >= several && (!tr.works[n] || most(inner, func(n *node) bool { return n.byPointer }))
}

// alikeAmong leaves out the fixtures of a runner's cases, and what else stands apart from most of them.
func alikeAmong(siblings []*node) []*node {
	alike := slices.DeleteFunc(slices.Clone(siblings), func(n *node) bool {
		last := siblings[len(siblings)-1]
		runsBetweenOthers := len(n.calls) > 1 && n.calls[1] < last.calls[0]
		endsRun := n == last && !n.byPointer && endingName.MatchString(n.name)
		return fixtureName.MatchString(n.name) || endsRun || runsBetweenOthers && !n.isNamedTest()
	})
	for _, trait := range []func(*node) bool{
		func(n *node) bool { return n.result == noResult },
		func(n *node) bool { return n.byPointer },
		(*node).isNamedTest,
	} {
		if most(alike, trait) {
			alike = slices.DeleteFunc(alike, func(n *node) bool { return !trait(n) })
		}
	}
	return alike
}

func most(nodes []*node, have func(*node) bool) bool {
	count := 0
	for _, n := range nodes {
		if have(n) {
			count++
		}
	}
	return 2*count > len(nodes)
}
