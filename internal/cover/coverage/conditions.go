package coverage

import (
	"cmp"
	"crypto/sha256"
	"iter"
	"slices"

	"covpipe/internal/cc/gcov"
)

// decisionKey is equal for the copies of one decision in several objects, or in the instances of a merged template.
type decisionKey struct {
	functionLine
	shape         [sha256.Size]byte
	ordinal, size int
}

// listConditions gathers the conditions in scope, each once, and points the functions at them.
// The functions must already cite the table's functions. files gives the table's file for a source.
func (l *layout) listConditions(functions []*objectFunction, files []int) []Condition {
	var all []Condition
	firstOutcome := map[decisionKey]index{}
	numbers := map[functionLine]int{}
	for _, fn := range functions {
		fn.conditions = make([]index, 0, len(fn.Conditions))
		met := map[gcov.Place]int{}
		for outcomes := range decisionsOf(fn.Conditions) {
			at := outcomes[0].Place
			if fn.function == omitted || l.sources.marked(at)&(wholeLine|allBranches) != 0 {
				fn.conditions = append(fn.conditions, slices.Repeat([]index{omitted}, len(outcomes))...)
				continue
			}
			key := decisionKey{functionLine: functionLine{fn.function, at}, ordinal: met[at], size: len(outcomes)}
			met[at]++
			if !fn.merged {
				key.shape = fn.Shape
			}
			if _, known := firstOutcome[key]; !known {
				firstOutcome[key] = index(len(all))
				for _, c := range outcomes {
					all = append(all, Condition{
						File: files[c.File], Line: c.Line, Function: int(fn.function),
						Decision: numbers[key.functionLine], Number: c.Number, True: c.True,
					})
				}
				numbers[key.functionLine]++
			}
			for i := range outcomes {
				fn.conditions = append(fn.conditions, firstOutcome[key]+index(i))
			}
		}
	}
	sorted, moved := sortStably(all, func(a, b *Condition) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Function, b.Function))
	})
	for _, fn := range functions {
		moved.apply(fn.conditions)
	}
	return sorted
}

// decisionsOf splits a listing's outcomes by decision.
func decisionsOf(outcomes []gcov.Condition) iter.Seq[[]gcov.Condition] {
	return func(yield func([]gcov.Condition) bool) {
		for rest := outcomes; len(rest) > 0; rest = rest[2*rest[0].Size:] {
			if !yield(rest[:2*rest[0].Size]) {
				return
			}
		}
	}
}
