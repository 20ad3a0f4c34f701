package setcover

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestMatrixReturnsItsRows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, goals := range []int{0, 1, 63, 64, 65, 1000} {
		b := NewBuilder(goals)
		var rows, distinct [][]uint32
		for test := range 200 {
			row := randomRow(random, goals, []float64{0, 0.002, 0.03, 0.5, 1}[test%5])
			if test%7 == 6 {
				row = rows[test/2]
				b.Repeat(test / 2)
			} else {
				lent := slices.Clone(row)
				b.Add(lent)
				clear(lent)
			}
			rows = append(rows, row)
		}
		m := b.Matrix()
		for test, row := range rows {
			class := slices.IndexFunc(distinct, func(other []uint32) bool { return slices.Equal(row, other) })
			if class < 0 {
				class, distinct = len(distinct), append(distinct, row)
			}
			if got := m.Row(test, []uint32{9, 9}); !slices.Equal(got, row) || m.Class(test) != class {
				t.Fatalf("test %d is %v in class %d, want %v in class %d", test, got, m.Class(test), row, class)
			}
		}
		if m.Tests() != len(rows) || m.Goals() != goals || m.Classes() != len(distinct) || m.Covered() != goals {
			t.Errorf("%d tests, %d goals, %d classes, %d covered", m.Tests(), m.Goals(), m.Classes(), m.Covered())
		}
	}
}

func TestRowsWithOneHashStayApart(t *testing.T) {
	b := NewBuilder(64)
	b.Add([]uint32{1})
	b.byHash[(&row{size: 1, list: []uint32{2}}).hash()] = 0
	b.Add([]uint32{2})
	b.Add([]uint32{2})
	if m := b.Matrix(); m.Classes() != 2 || m.Class(2) != 1 || m.Row(1, nil)[0] != 2 {
		t.Errorf("classes %v, rows %v", m.classOf, m.rows)
	}
}
