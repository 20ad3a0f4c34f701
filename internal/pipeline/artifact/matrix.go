package artifact

import (
	"errors"

	"covpipe/internal/goal/matrix"
)

// Matrix is the tests against the goals.
var Matrix = Kind[*matrix.Matrix]{Name: "matrix", Write: writeMatrix, Read: readMatrix}

type matrixHead struct {
	Goals    storedGoals `cbor:"Goals"`
	Unstable []uint32    `cbor:"Unstable"`
	Class    []uint32    `cbor:"Class"`
}

type storedGoals struct {
	Criterion matrix.Criterion `cbor:"Criterion"`
	Rule      matrix.Rule      `cbor:"Rule"`
	Covering  int              `cbor:"Covering"`
	Faults    []string         `cbor:"Faults"`
}

var (
	matrixHeads  = Format[matrixHead]{Name: "matrix", Version: 1}
	distinctRows = series[[]uint32, []byte]{format: Format[[]byte]{Name: "matrix", Version: 1}, pack: packIndexes}
)

func writeMatrix(dir string, m *matrix.Matrix) error {
	head := matrixHead{Goals: storedGoals(m.Goals), Unstable: m.Unstable, Class: make([]uint32, m.Rows.Tests())}
	_, err := distinctRows.write(dir, func(yield func([]uint32, error) bool) {
		written := 0
		for test := range head.Class {
			class := m.Rows.Class(test)
			head.Class[test] = uint32(class)
			if class == written {
				written++
				if !yield(m.Rows.Row(test, nil), nil) {
					return
				}
			}
		}
	})
	if err != nil {
		return err
	}
	return matrixHeads.writeHead(dir, head)
}

func readMatrix(dir string) (*matrix.Matrix, error) {
	head, err := matrixHeads.readHead(dir)
	if err != nil {
		return nil, err
	}
	count, err := countClasses(dir, head.Class)
	if err != nil {
		return nil, err
	}
	if head.Goals.Covering < 0 || head.Goals.Covering > matrix.MaxGoals {
		return nil, damaged(dir, errors.New("its number of goals is out of range"))
	}
	goals := matrix.Goals(head.Goals)
	var row []uint32
	rows := distinctRows.read(dir, count, func(packed []byte) (_ []uint32, err error) {
		row, err = unpackIndexes(row, packed, goals.Len())
		return row, err
	})
	expanded, err := matrix.Expand(goals.Len(), head.Class, rows)
	return &matrix.Matrix{Goals: goals, Rows: expanded, Unstable: head.Unstable}, err
}
