package artifact

import (
	"errors"
	"slices"

	"covpipe/internal/cover/coverage"
)

// Coverage is what each test reached.
var Coverage = Kind[ScopedCoverage]{Name: "coverage", Write: writeCoverage, Read: readCoverage}

// ScopedCoverage is a suite's coverage with the scope that gave its table.
type ScopedCoverage struct {
	coverage.Suite
	Scope coverage.Scope
}

type coverageHead struct {
	Scope coverage.Scope
	Table coverage.Table
	Class []uint32
}

type storedMeasurement struct {
	Unmeasured string         `cbor:"1,keyasint,omitempty"`
	Failed     bool           `cbor:"2,keyasint,omitempty"`
	Runs       []storedCounts `cbor:"3,keyasint,omitempty"`
}

type storedCounts struct {
	_                                    struct{} `cbor:",toarray"`
	Branches, Lines, Functions, Taken100 []byte
}

var (
	coverageHeads = whole[coverageHead]("coverage", 1)
	measurements  = series[coverage.Measurement, storedMeasurement]{
		format: Format[storedMeasurement]{Name: "coverage", Version: 1},
		pack:   packMeasurement,
	}
)

func writeCoverage(dir string, s ScopedCoverage) error {
	if _, err := measurements.write(dir, s.Measurements); err != nil {
		return err
	}
	return coverageHeads.Write(dir, coverageHead{Scope: s.Scope, Table: *s.Table, Class: s.Class})
}

func readCoverage(dir string) (ScopedCoverage, error) {
	head, err := coverageHeads.Read(dir)
	if err != nil {
		return ScopedCoverage{}, err
	}
	count, err := countClasses(dir, head.Class)
	all := func(yield func(coverage.Measurement, error) bool) {
		measurements.read(dir, count, measurementUnpacker(&head.Table))(yield)
	}
	return ScopedCoverage{Suite: coverage.Suite{Table: &head.Table, Class: head.Class, Measurements: all}, Scope: head.Scope}, err
}

func packMeasurement(m coverage.Measurement) storedMeasurement {
	stored := storedMeasurement{Unmeasured: m.Unmeasured, Failed: m.Failed}
	for _, c := range m.Runs {
		stored.Runs = append(stored.Runs, storedCounts{
			Branches: packHits(c.Branches), Lines: packHits(c.Lines), Functions: packHits(c.Functions), Taken100: packIndexes(c.Taken100),
		})
	}
	return stored
}

// measurementUnpacker reuses one measurement's space for the next.
func measurementUnpacker(t *coverage.Table) func(storedMeasurement) (coverage.Measurement, error) {
	var runs []coverage.Counts
	return func(stored storedMeasurement) (coverage.Measurement, error) {
		runs = slices.Grow(runs[:0], len(stored.Runs))[:len(stored.Runs)]
		for i, packed := range stored.Runs {
			var errs [4]error
			c := &runs[i]
			c.Branches, errs[0] = unpackHits(c.Branches, packed.Branches, len(t.Branches))
			c.Lines, errs[1] = unpackHits(c.Lines, packed.Lines, len(t.Lines))
			c.Functions, errs[2] = unpackHits(c.Functions, packed.Functions, len(t.Functions))
			c.Taken100, errs[3] = unpackIndexes(c.Taken100, packed.Taken100, len(t.Branches))
			if err := errors.Join(errs[:]...); err != nil {
				return coverage.Measurement{}, err
			}
		}
		return coverage.Measurement{Unmeasured: stored.Unmeasured, Failed: stored.Failed, Runs: runs}, nil
	}
}
