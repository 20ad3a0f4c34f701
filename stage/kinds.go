package stage

import "iter"

// These kinds show covpipe's own artifacts in plain types. The program that runs the stage fills in their functions
// as it starts, so that this package need not import the stored formats. Refer to them only from within Bind.
var (
	// Suite is the tests in order, which may be ranged over many times. Other artifacts cite a test by its index, from 0.
	// In a suite that a stage makes, each test's Name is the line that the program gets on standard input.
	Suite = Kind[iter.Seq2[Test, error]]{Name: "suite"}
	// Matrix is the tests against the goals. It can only be read.
	Matrix = Kind[Table]{Name: "matrix"}
	// Selection is the tests that a reducer picked. To make it, a step must stand after the matrix.
	Selection = Kind[Pick]{Name: "selection"}
)

// Test is one test of a suite.
type Test struct {
	// Name is the test as its user knows it: the line itself, the file's path within its corpus, or the case's name.
	Name string
	// Size is the input's length in bytes, and 0 for a test that has no input.
	Size int64
}

// Table says which goals each test reaches. Goals count from 0.
type Table interface {
	Tests() int
	Goals() int
	// Row returns a test's goals in ascending order. It overwrites buf, and grows it if need be.
	Row(test int, buf []uint32) []uint32
	// Failed reports whether a test did not pass. Such a test checks nothing until it is mended.
	Failed(test int) bool
}

// Pick is a choice of tests. covpipe itself counts what they cover, and how far that is from the best.
type Pick struct {
	// Tests holds their indexes, the most valuable first.
	Tests []int
	// K is the most tests that the user asked for. If it is 0, the tests that fail, crash or vary are added to the pick.
	K int
}
