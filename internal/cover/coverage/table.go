// Package coverage turns a program's counters into the branches, lines and
// functions in scope that each test reached.
package coverage

import (
	"iter"

	"covpipe/internal/run/unmeasured"
)

// Table lists everything in scope, in gcov's order. Counts cite it by index.
type Table struct {
	Files     []File
	Functions []Function
	Lines     []Line
	Branches  []Branch
	// Conditions is empty unless the program was compiled to count them.
	Conditions []Condition
	// Scope describes for people what was left in and out, a fact a line.
	Scope []string
	// Warnings are set only in a table that the first release stored, which kept them here.
	Warnings []string
}

// File is a source file.
type File struct {
	// Path is relative to the project's root, or absolute for a system file.
	Path string
	// Text is the source as it was measured, or nil if it could not be read.
	Text []byte
}

// Function is one function, or one instance of a template.
type Function struct {
	Name    string // demangled
	Mangled string
	File    int
	Line    int
}

// Line is a line with code.
type Line struct {
	File   int
	Number int
}

// Branch is one arm of a decision.
type Branch struct {
	File     int
	Line     int
	Function int
	// Number counts the branches of its function on its line, from 0, as gcov's JSON lists them.
	Number int
	Throw  bool
}

// Condition is one outcome of one condition of a Boolean expression, as masking MC/DC counts it.
type Condition struct {
	File     int
	Line     int
	Function int
	// Decision counts the expressions of its function on its line, and Number the conditions of one expression, both from 0.
	Decision, Number int
	True             bool
}

// Hit is a count above zero of an item of the Table.
type Hit struct {
	Index uint32
	Count uint64
}

// Counts is what one run reached. Each list ascends by index.
type Counts struct {
	Branches, Lines, Functions []Hit
	// Conditions lists the outcomes that are covered. The program does not count how often.
	Conditions []Hit
	// Taken100 lists the branches for which gcov prints "taken 100%".
	Taken100 []uint32
}

// Measurement is what is known of one test.
type Measurement struct {
	// Unmeasured is why the test covers nothing.
	Unmeasured unmeasured.Reason
	// Failed marks a test with a verdict that did not pass.
	Failed bool
	// Partial marks a test that lost the counters of one of its processes.
	Partial bool
	// Status is the test's exit status.
	Status uint8
	// Runs holds the distinct counts of the test's repeats; none if unmeasured.
	Runs []Counts
	// Reached stands in for Runs in a measurement that is to be stored.
	Reached []Reach
}

// Measured reports whether the test has counts.
func (m Measurement) Measured() bool { return m.Unmeasured == unmeasured.None }

// Suite is the coverage of every test, with equal measurements held once.
type Suite struct {
	Table *Table
	// Class gives each test's place in Measurements. Classes are numbered in
	// the order of their first tests.
	Class []uint32
	// Measurements may be ranged over many times. A value is valid only until the next.
	Measurements iter.Seq2[Measurement, error]
}
