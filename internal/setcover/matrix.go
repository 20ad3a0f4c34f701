// Package setcover picks the few tests of a coverage matrix that keep the most
// goals, and says how far from the best each pick can be.
package setcover

import "slices"

// Matrix says which goals each test covers. Equal rows are stored once.
// It is safe for concurrent use.
type Matrix struct {
	goals   int
	classOf []uint32 // by test
	rows    []row    // by class
	reached goalSet  // by some test
	covered int      // the size of reached
}

// Tests is the number of rows.
func (m *Matrix) Tests() int { return len(m.classOf) }

// Goals is the number of columns.
func (m *Matrix) Goals() int { return m.goals }

// Classes is the number of distinct rows.
func (m *Matrix) Classes() int { return len(m.rows) }

// Class is shared by the tests with equal rows. Classes are numbered in the order of their first tests.
func (m *Matrix) Class(test int) int { return int(m.classOf[test]) }

// Covered is the number of goals that some test covers.
func (m *Matrix) Covered() int { return m.covered }

// Covers reports whether some test covers a goal.
func (m *Matrix) Covers(goal uint32) bool { return m.reached.has(goal) }

// Row returns a test's goals in ascending order. It overwrites buf, and grows it if need be.
func (m *Matrix) Row(test int, buf []uint32) []uint32 { return m.row(test).appendTo(buf[:0]) }

func (m *Matrix) row(test int) *row { return &m.rows[m.classOf[test]] }

// Without gives a matrix in which some tests lack some goals, which must ascend.
func (m *Matrix) Without(lost map[int][]uint32) *Matrix {
	b := NewBuilder(m.goals)
	firstOfClass := map[uint32]int{}
	var row []uint32
	for test, class := range m.classOf {
		goals, changed := lost[test]
		if first, known := firstOfClass[class]; known && !changed {
			b.Repeat(first)
			continue
		} else if !changed {
			firstOfClass[class] = test
		}
		row = slices.DeleteFunc(m.Row(test, row), func(goal uint32) bool {
			_, found := slices.BinarySearch(goals, goal)
			return found
		})
		b.Add(row)
	}
	return b.Matrix()
}

// Builder makes a Matrix, a test at a time.
type Builder struct {
	matrix  Matrix
	byHash  map[uint64]uint32 // a row whose hash is taken gets the next free one
	scratch goalSet
}

// NewBuilder starts a matrix with the given number of columns.
func NewBuilder(goals int) *Builder {
	return &Builder{
		matrix:  Matrix{goals: goals, reached: newGoalSet(goals)},
		byHash:  map[uint64]uint32{},
		scratch: newGoalSet(goals),
	}
}

// Add appends a test that covers these goals, which must ascend. They are copied.
func (b *Builder) Add(goals []uint32) {
	m := &b.matrix
	r := packRow(goals, b.scratch)
	for hash := r.hash(); ; hash++ {
		class, taken := b.byHash[hash]
		if !taken {
			class = uint32(len(m.rows))
			b.byHash[hash] = class
			m.rows = append(m.rows, row{size: r.size, list: slices.Clone(r.list), bits: slices.Clone(r.bits)})
			m.covered += r.addTo(m.reached)
		} else if !r.equal(&m.rows[class]) {
			continue
		}
		m.classOf = append(m.classOf, class)
		return
	}
}

// Repeat appends a test with the same row as an earlier one.
func (b *Builder) Repeat(test int) {
	b.matrix.classOf = append(b.matrix.classOf, b.matrix.classOf[test])
}

// Matrix returns the tests added so far.
func (b *Builder) Matrix() *Matrix {
	m := b.matrix
	m.reached = slices.Clone(m.reached)
	return &m
}
