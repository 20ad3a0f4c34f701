package grow

import (
	"math"

	"covpipe/internal/run/sancov"
)

// A relation is how a comparison's left operand stands to its right one. Whatever
// the operator is, a comparison that has seen all three has gone both ways.
type relation int

const (
	less relation = iota
	equal
	greater
)

func relationOf(c *sancov.Comparison) relation {
	switch {
	case c.Gap < 0:
		return less
	case c.Gap > 0:
		return greater
	}
	return equal
}

// branchDistance is zero if the comparison's operands have the relation, and else grows with the gap.
func branchDistance(c *sancov.Comparison, want relation) float64 {
	if relationOf(c) == want {
		return 0
	}
	return min(max(math.Abs(c.Gap), math.SmallestNonzeroFloat64), math.MaxFloat64)
}

// targets is what the search knows of the program's comparisons.
type targets struct {
	sites        map[uint64]*site
	instructions map[instructionKey]*instruction
	// open has the sites that may still be pursued, in the order in which they were found.
	open []*site
}

// A variety notices whether a series has more than one value.
type variety[T comparable] struct {
	first         T
	some, several bool
}

func (v *variety[T]) add(value T) {
	if !v.some {
		v.first, v.some = value, true
	}
	v.several = v.several || value != v.first
}

type instructionKey struct {
	pc   sancov.PC
	part uint16
}

// An instruction is a comparison in the code, or one case or letter of it.
type instruction struct {
	// outcomes has the next blocks of finished runs.
	outcomes variety[uint32]
	library  bool
	spent    int
	// flips says how often the search could make it go another way, and influence how often each variable moved its gap.
	flips     odds
	influence map[string]*odds
}

type odds struct{ wins, tries int }

// chance estimates the probability of a win, by Laplace's rule.
func (o *odds) chance() float64 { return float64(o.wins+1) / float64(o.tries+2) }

func (o *odds) add(won bool) {
	o.tries++
	if won {
		o.wins++
	}
}

// A site is an instruction together with the calls that led to it.
type site struct {
	outcomes    variety[uint32]
	id          uint64
	instruction *instruction
	// equality says that only equal and unequal operands differ, as for a case or a letter.
	equality bool
	// laterLetter says that it is not the first of two words. To make them differ, the first is enough.
	laterLetter bool
	// seen has the relations of finished runs, and equalHits a bit for each hit at which their operands were equal.
	seen      [3]bool
	equalHits uint64
	// closest has the run that came nearest to each relation.
	closest [3]approach
	// sample is a random recent run that reached the site, and arrivals counts all that did.
	sample   *testRun
	arrivals int

	// next says how the program went on after each relation.
	next [3]uint32
	// left and right are the operands.
	left, right entries

	// failures counts the attempts since one came closer, and helpful how often a flip of another site did.
	attempts, failures, spent int
	helpful                   map[objective]*odds
	// joined counts the times that a favoured input has been put before one that reaches the site.
	joined int
}

func (s *site) pay(runs int) {
	s.spent += runs
	s.instruction.spent += runs
}

type approach struct {
	*testRun
	distance float64
}

// approachOf counts a run that did not finish as further away than one that did, whatever its operands were.
func approachOf(t *testRun, c *sancov.Comparison, want relation) approach {
	if !t.Finished() {
		return approach{t, 2*branchDistance(c, want) + 2}
	}
	return approach{t, branchDistance(c, want)}
}

// wanted lists the relations that may make the site go a new way.
func (s *site) wanted() (relations []relation) {
	for _, r := range []relation{equal, less, greater} {
		if !s.outcomes.several && !s.seen[r] && (r == equal || !s.equality || s.seen[equal] && !s.laterLetter) {
			relations = append(relations, r)
		}
	}
	return relations
}

// isFixed reports whether a case or a letter has never had other operands, as when the C++ library compares the names of types.
func (s *site) isFixed() bool { return s.equality && len(s.left) == 1 && len(s.right) == 1 }

// isStored reports whether the comparison's result is put aside, so that no next block tells its outcome.
func (s *site) isStored() bool { return !s.equality && s.outcomes.some && s.outcomes.first == 0 }

// The price of a site that nothing has been spent on, and the factors for sites that are unlikely to lead to a new branch.
const (
	basePrice = 20
	// otherCallers divides what has been spent on the same instruction for all its callers.
	otherCallers = 4

	libraryFactor, sortingFactor, coveredFactor, storedFactor = 100, 50, 6, 3
	// fixedAfter is how many runs show that a comparison's operands never change.
	fixedAfter = 100
)

// price orders the sites: the search pursues the cheapest. Most sites that stay open cannot go another way,
// so the price rises with the effort.
func (s *site) price() int {
	price := basePrice + s.spent + s.instruction.spent/otherCallers
	switch {
	case s.instruction.library, s.isFixed() && s.arrivals > fixedAfter:
		return libraryFactor * price
	case s.equality && len(s.left) > 1 && len(s.right) > 1 && s.instruction.outcomes.several: // Sorting words compares them in many ways.
		return sortingFactor * price
	case !s.equality && s.instruction.outcomes.several: // It has gone both ways for another caller.
		return coveredFactor * price
	case s.isStored() && s.seen[equal] && s.seen[less] != s.seen[greater]: // It has probably been both true and false.
		return storedFactor * price
	}
	return price
}
