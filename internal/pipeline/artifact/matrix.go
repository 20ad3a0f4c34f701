package artifact

import (
	"errors"

	"github.com/bits-and-blooms/bitset"

	"covpipe/internal/goal/goalset"
	"covpipe/internal/goal/matrix"
	"covpipe/stage"
)

// Matrix is the tests against the goals. The stages of one run may share it, so none may change it.
var Matrix = stage.Kind[*matrix.Matrix]{Name: "matrix", Write: writeMatrix, Read: readMatrix}

type matrixHead struct {
	Sets      []storedSpan `cbor:"Sets"`
	Unstable  []uint32     `cbor:"Unstable"`
	Class     []uint32     `cbor:"Class"`
	Corrected bool         `cbor:"Corrected,omitempty"`
	// These are the words of bit sets.
	Failed     []uint64 `cbor:"Failed"`
	Unmeasured []uint64 `cbor:"Unmeasured"`
	Partial    []uint64 `cbor:"Partial,omitempty"`
	Varying    []uint64 `cbor:"Varying,omitempty"`
}

type storedSpan struct {
	Name goalset.Name `cbor:"Name"`
	Len  int          `cbor:"Len"`
}

// matrixHeadV1 had one set of coverage goals, and then the faults.
type matrixHeadV1 struct {
	Goals struct {
		Criterion goalset.Name `cbor:"Criterion"`
		Rule      goalset.Name `cbor:"Rule"`
		Covering  int          `cbor:"Covering"`
		Faults    []string     `cbor:"Faults"`
	} `cbor:"Goals"`
	Unstable []uint32 `cbor:"Unstable"`
	Class    []uint32 `cbor:"Class"`
}

func (old matrixHeadV1) upgrade() matrixHead {
	sets := []storedSpan{{old.Goals.Criterion, old.Goals.Covering}}
	if old.Goals.Rule == goalset.Taken100 {
		sets[0].Name = goalset.Taken100
	}
	if n := len(old.Goals.Faults); n > 0 {
		sets = append(sets, storedSpan{goalset.Fault, n})
	}
	return matrixHead{Sets: sets, Unstable: old.Unstable, Class: old.Class}
}

var (
	matrixHeads  = Format[matrixHead]{Name: "matrix", Version: 2, Older: map[int]Migration[matrixHead]{1: Migrate(matrixHeadV1.upgrade)}}
	distinctRows = series[[]uint32, []byte]{format: Format[[]byte]{Name: "matrix", Version: 1}, pack: packIndexes}
)

func writeMatrix(dir string, m *matrix.Matrix) error {
	head := matrixHead{
		Sets: each(m.Layout, func(s goalset.Span) storedSpan { return storedSpan(s) }), Class: make([]uint32, m.Rows.Tests()),
		Unstable: m.Unstable, Failed: m.Failed.Words(), Unmeasured: m.Unmeasured.Words(),
		Partial: m.Partial.Words(), Varying: m.Varying.Words(), Corrected: m.Corrected,
	}
	_, err := distinctRows.write(dir, func(yield func([]uint32, error) bool) {
		var row []uint32
		written := 0
		for test := range head.Class {
			class := m.Rows.Class(test)
			head.Class[test] = uint32(class)
			if class == written {
				written++
				row = m.Rows.Row(test, row)
				if !yield(row, nil) {
					return
				}
			}
		}
	})
	if err != nil {
		return err
	}
	if m.Rows.Tests() >= leastRecentItems {
		remember(distinctRows.path(dir), m)
	}
	return matrixHeads.writeHead(dir, head)
}

func readMatrix(dir string) (*matrix.Matrix, error) {
	if m := recall[*matrix.Matrix](distinctRows.path(dir)); m != nil {
		return m, nil
	}
	head, err := matrixHeads.readHead(dir)
	if err != nil {
		return nil, err
	}
	count, err := countClasses(dir, head.Class)
	if err != nil {
		return nil, err
	}
	m := &matrix.Matrix{
		Layout:   each(head.Sets, func(s storedSpan) goalset.Span { return goalset.Span(s) }),
		Unstable: head.Unstable, Failed: bitset.From(head.Failed), Unmeasured: bitset.From(head.Unmeasured),
		Partial: bitset.From(head.Partial), Varying: bitset.From(head.Varying), Corrected: head.Corrected,
	}
	goals := m.Layout.Len()
	if goals < 0 || goals > matrix.MaxGoals {
		return nil, damaged(dir, errors.New("its number of goals is out of range"))
	}
	var row []uint32
	m.Rows, err = matrix.Expand(goals, head.Class, distinctRows.read(dir, count, func(packed []byte) (_ []uint32, err error) {
		row, err = unpackIndexes(row, packed, goals)
		return row, err
	}))
	if err == nil && m.Rows.Tests() >= leastRecentItems {
		remember(distinctRows.path(dir), m)
	}
	return m, err
}
