package artifact

import (
	"github.com/bits-and-blooms/bitset"

	"covpipe/internal/mutant/faults"
)

// Faults is which tests found which faulty versions.
var Faults = Kind[*Detection]{Name: "faults", Write: writeFaults, Read: readFaults}

// Detection is the faults that a suite found, with what is needed to look for them again.
type Detection struct {
	Findings   *faults.Findings
	Versions   []faults.Version
	OutputOnly bool
}

type faultsHead struct {
	Faults     []storedFault
	Broken     []faults.Broken
	Unsteady   []int
	Versions   []faults.Version
	OutputOnly bool
}

// storedFault holds a bit set's words, since its own encoding trusts a stated length.
type storedFault struct {
	Name    string
	FoundBy []uint64
}

var faultsHeads = whole[faultsHead]("faults", 1)

func writeFaults(dir string, d *Detection) error {
	head := faultsHead{Broken: d.Findings.Broken, Unsteady: d.Findings.Unsteady, Versions: d.Versions, OutputOnly: d.OutputOnly}
	for _, fault := range d.Findings.Faults {
		head.Faults = append(head.Faults, storedFault{fault.Name, fault.FoundBy.Words()})
	}
	return faultsHeads.Write(dir, head)
}

func readFaults(dir string) (*Detection, error) {
	head, err := faultsHeads.Read(dir)
	findings := &faults.Findings{Broken: head.Broken, Unsteady: head.Unsteady}
	for _, fault := range head.Faults {
		findings.Faults = append(findings.Faults, faults.Fault{Name: fault.Name, FoundBy: bitset.From(fault.FoundBy)})
	}
	return &Detection{Findings: findings, Versions: head.Versions, OutputOnly: head.OutputOnly}, err
}
