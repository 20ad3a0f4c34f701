// Package operator finds the small edits of C and C++ code that make its mutants.
//
// It reads the code as written, so it can only guess at types and at what macros expand to. A wrong guess
// gives an edit that does not compile, which costs little. What it must never do is offer an edit
// whose switch changes the program while it is off, so it stays away from code that it may have misread.
package operator

import "covpipe/internal/lists"

// Span is the bytes of a file from Start up to End.
type Span struct{ Start, End int }

func spanOf(n *node) Span { return Span{n.Start, n.End} }

// Edit replaces a span of a file.
type Edit struct {
	Span
	Operator    Name
	Replacement string
	// Guarded is set in a constexpr function, which the compiler goes on evaluating as the original.
	// It is a replacement that does just that.
	Guarded string

	// Host is what the switch stands around: the span, or an expression that holds it.
	Host Span
	// Form says how the switch chooses between the original and the edit while the program runs.
	Form Form
	// Code is the edited host on one line, without comments.
	Code string
	// Like, unless it is empty, is the original host. Code must have its type, or the switch would convert the one to the other.
	Like string
	// Probe, unless it is empty, tells whether the edit would make a difference at this moment.
	Probe Probe
	// FirstLine and LastLine span the outermost block around the edit.
	FirstLine, LastLine int
}

// Form is a way to switch an edit on.
type Form int

// The forms.
const (
	// Value evaluates Code in place of the original expression.
	Value Form = iota
	// Truth is Value for a condition, of which only the truth is kept.
	Truth
	// AlwaysTrue, AlwaysFalse and Negated evaluate the original condition, and then overrule it.
	AlwaysTrue
	AlwaysFalse
	Negated
	// Deleted skips a statement. Skipped skips its expression, which opens no block.
	Deleted
	Skipped
)

// Probe is two expressions without side effects. While their values are equal, the edit has no effect.
type Probe struct {
	Original, Mutated string
	// Tested says that only their truth matters.
	Tested bool
}

// An operator offers the edits of one kind that suit a node.
type operator struct {
	name  Name
	edits func(*file, *node) []Edit
}

var operators = []operator{
	{"relational", relational},
	{"logical", logical},
	{"condition", condition},
	{"negation", negation},
	{"arithmetic", arithmetic},
	{"bitwise", bitwise},
	{"constant", constant},
	{"offset", offset},
	{"width", width},
	{"statement", statement},
}

// Name is the name of an operator.
type Name string

// Names lists the operators.
func Names() []Name { return lists.Map(operators, func(o operator) Name { return o.name }) }

// Choices lists the names for those who read and check a user's options.
func (Name) Choices() []string {
	return lists.Map(Names(), func(name Name) string { return string(name) })
}
