// Package mutant says what a mutant is, and what came of testing it.
//
// The packages below it do the work: operator finds the mutants in the sources, schemata builds one
// program that holds them all, and kill looks for the tests that notice each.
package mutant

import "slices"

// Mutant is one small edit of a source file.
type Mutant struct {
	// Path names the file as the coverage table does.
	Path string
	// Start is the first byte of the text that is replaced, and End is the first byte after it.
	Start, End Position
	// Operator is the kind of edit, such as "relational".
	Operator              string
	Original, Replacement string
	// Guarded, unless it is empty, is the replacement together with a test that keeps the original for the compiler's own
	// calls of a constexpr function. That is what ran.
	Guarded string

	Status Status
	// KilledBy lists, in ascending order, the tests that were seen to kill the mutant. Others may kill it too.
	KilledBy []int
	// TimedOut says that those tests were stopped, and showed no other difference.
	TimedOut bool
}

// Position is a place in a file. Line and Column count from 1, Offset from 0. Columns count bytes.
type Position struct{ Offset, Line, Column int }

// Status is what came of testing a mutant.
type Status string

// The statuses.
const (
	Killed    Status = "killed"    // A test ended differently on it, or took far longer.
	Survived  Status = "survived"  // Tests reach it, and none of them kills it.
	Unreached Status = "unreached" // No test runs the edited code.
	Undecided Status = "undecided" // Time ran out before all its tests were tried.
	Invalid   Status = "invalid"   // It does not compile.
)

// Result holds the mutants of a program. Tests count from 0.
type Result struct {
	// Mutants are in the order of their files and positions.
	Mutants []Mutant
	// Sources holds the text of each file that has a mutant, by its path.
	Sources map[string][]byte
}

// Score counts mutants. Total leaves out the invalid ones. Full counts those that the whole
// suite kills, and Reduced those that a pick is known to kill.
type Score struct{ Total, Invalid, Unreached, Undecided, Full, Reduced int }

// Decided counts the mutants of which it is known whether the suite kills them. The mutation score is Full out of these.
func (s Score) Decided() int { return s.Total - s.Undecided }

// Score rates a pick of tests.
func (r *Result) Score(pick []int) Score {
	picked := map[int]bool{}
	for _, test := range pick {
		picked[test] = true
	}
	count, reduced := map[Status]int{}, 0
	for _, m := range r.Mutants {
		count[m.Status]++
		if slices.ContainsFunc(m.KilledBy, func(test int) bool { return picked[test] }) {
			reduced++
		}
	}
	return Score{
		Total: len(r.Mutants) - count[Invalid], Invalid: count[Invalid], Unreached: count[Unreached],
		Undecided: count[Undecided], Full: count[Killed], Reduced: reduced,
	}
}
