package artifact

import (
	"cmp"
	"encoding/binary"
	"errors"
	"strconv"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/lists"
	"covpipe/internal/run/unmeasured"
	"covpipe/stage"
)

// Coverage is what each test reached. It is read back with a count of 1 for each hit: the true counts are in Runs.
var Coverage = stage.Kind[ScopedCoverage]{Name: "coverage", Write: writeCoverage, Read: readCoverage}

// ScopedCoverage is a suite's coverage with the scope that gave its table.
type ScopedCoverage struct {
	coverage.Suite
	Scope coverage.Scope
}

type coverageHead struct {
	Scope storedScope `cbor:"Scope"`
	Table storedTable `cbor:"Table"`
	Class []uint32    `cbor:"Class"`
}

type storedScope struct {
	Include        []string `cbor:"Include"`
	Exclude        []string `cbor:"Exclude"`
	DropThrows     bool     `cbor:"DropThrows"`
	MergeInstances bool     `cbor:"MergeInstances"`
	IgnoreMarkers  bool     `cbor:"IgnoreMarkers"`
	DropFrameworks bool     `cbor:"DropFrameworks"`
}

type storedMeasurement struct {
	Unmeasured string       `cbor:"1,keyasint,omitempty"`
	Failed     bool         `cbor:"2,keyasint,omitempty"`
	Status     uint8        `cbor:"4,keyasint,omitempty"`
	Partial    bool         `cbor:"6,keyasint,omitempty"`
	Reached    []storedSets `cbor:"7,keyasint,omitempty"`

	// Format 1 has these in place of Reached. Conditions goes by the place in Runs, and lacks the runs that cover none.
	Runs       []storedCounts `cbor:"3,keyasint,omitempty"`
	Conditions map[int][]byte `cbor:"5,keyasint,omitempty"`
}

type storedSets struct {
	_                                      struct{} `cbor:",toarray"`
	Branches, Lines, Functions, Conditions []byte
}

type storedCounts struct {
	_                                    struct{} `cbor:",toarray"`
	Branches, Lines, Functions, Taken100 []byte
}

var (
	coverageHeads = Format[coverageHead]{Name: "coverage", Version: 1}
	measurements  = series[coverage.Measurement, storedMeasurement]{
		format: Format[storedMeasurement]{
			Name: "coverage", Version: 2, Older: map[int]Migration[storedMeasurement]{1: Migrate(same[storedMeasurement])},
		},
		pack: packMeasurement,
	}
)

// writeCoverage stores once what several tests reached alike.
func writeCoverage(dir string, s ScopedCoverage) error {
	merged, err := measurements.writeDistinct(dir, s.Measurements, storedMeasurement.appendKey)
	if err != nil {
		return err
	}
	class := each(s.Class, func(c uint32) uint32 { return merged[c] })
	return coverageHeads.writeHead(dir, coverageHead{Scope: storedScope(s.Scope), Table: packTable(s.Table), Class: class})
}

func readCoverage(dir string) (ScopedCoverage, error) {
	head, err := coverageHeads.readHead(dir)
	if err != nil {
		return ScopedCoverage{}, err
	}
	count, err := countClasses(dir, head.Class)
	table := unpackTable(head.Table)
	all := func(yield func(coverage.Measurement, error) bool) {
		measurements.read(dir, count, measurementUnpacker(table))(yield)
	}
	return ScopedCoverage{Suite: coverage.Suite{Table: table, Class: head.Class, Measurements: all}, Scope: coverage.Scope(head.Scope)}, err
}

func packMeasurement(m coverage.Measurement) storedMeasurement {
	stored := storedMeasurement{Unmeasured: m.Unmeasured.String(), Failed: m.Failed, Partial: m.Partial, Status: m.Status}
	for _, c := range m.Reached {
		sets := storedSets{
			Branches: packSet(c.Branches), Lines: packSet(c.Lines), Functions: packSet(c.Functions), Conditions: packSet(c.Conditions),
		}
		stored.Reached = append(stored.Reached, sets)
	}
	return stored
}

func (m storedMeasurement) appendKey(key []byte) []byte {
	key = strconv.AppendBool(strconv.AppendBool(append(key, m.Status), m.Failed), m.Partial)
	key = append(append(key, m.Unmeasured...), 0)
	for _, s := range m.Reached {
		for _, set := range [][]byte{s.Branches, s.Lines, s.Functions, s.Conditions} {
			key = append(binary.AppendUvarint(key, uint64(len(set))), set...)
		}
	}
	return key
}

// measurementUnpacker reuses one measurement's space for the next.
func measurementUnpacker(t *coverage.Table) func(storedMeasurement) (coverage.Measurement, error) {
	var runs []coverage.Counts
	return func(stored storedMeasurement) (coverage.Measurement, error) {
		runs = lists.Resized(runs, cmp.Or(len(stored.Runs), len(stored.Reached)))
		for i := range runs {
			var err error
			if len(stored.Runs) > 0 {
				err = stored.Runs[i].unpack(&runs[i], stored.Conditions[i], t)
			} else {
				err = stored.Reached[i].unpack(&runs[i], t)
			}
			if err != nil {
				return coverage.Measurement{}, err
			}
		}
		return coverage.Measurement{
			Unmeasured: unmeasured.Parse(stored.Unmeasured), Failed: stored.Failed, Partial: stored.Partial, Status: stored.Status, Runs: runs,
		}, nil
	}
}

func (s storedSets) unpack(c *coverage.Counts, t *coverage.Table) error {
	var errs [4]error
	c.Branches, errs[0] = unpackSet(c.Branches, s.Branches, len(t.Branches))
	c.Lines, errs[1] = unpackSet(c.Lines, s.Lines, len(t.Lines))
	c.Functions, errs[2] = unpackSet(c.Functions, s.Functions, len(t.Functions))
	c.Conditions, errs[3] = unpackSet(c.Conditions, s.Conditions, len(t.Conditions))
	return errors.Join(errs[:]...)
}

func (s storedCounts) unpack(c *coverage.Counts, conditions []byte, t *coverage.Table) error {
	var errs [5]error
	c.Branches, errs[0] = unpackHits(c.Branches, s.Branches, len(t.Branches))
	c.Lines, errs[1] = unpackHits(c.Lines, s.Lines, len(t.Lines))
	c.Functions, errs[2] = unpackHits(c.Functions, s.Functions, len(t.Functions))
	c.Taken100, errs[3] = unpackIndexes(c.Taken100, s.Taken100, len(t.Branches))
	c.Conditions, errs[4] = unpackHits(c.Conditions, conditions, len(t.Conditions))
	return errors.Join(errs[:]...)
}
