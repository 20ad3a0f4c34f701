package artifact

import (
	"github.com/bits-and-blooms/bitset"

	"covpipe/internal/mutant/faults"
	"covpipe/internal/mutant/kill"
)

// Faults is which tests found which faulty versions.
var Faults = whole(Format[storedFaults]{Name: "faults", Version: 1}, packFaults, unpackFaults)

// Detection is the faults that a suite found, with what is needed to look for them again.
type Detection struct {
	Findings *faults.Findings
	Versions []faults.Version
	Compare  kill.Compare
}

type storedFaults struct {
	Faults      []storedFault   `cbor:"Faults"`
	Broken      []storedBroken  `cbor:"Broken"`
	Unsteady    []int           `cbor:"Unsteady"`
	Versions    []storedVersion `cbor:"Versions"`
	OutputOnly  bool            `cbor:"OutputOnly"`
	VerdictOnly bool            `cbor:"VerdictOnly,omitempty"`
}

// storedFault holds a bit set's words, since its own encoding trusts a stated length.
type storedFault struct {
	Name    string   `cbor:"Name"`
	FoundBy []uint64 `cbor:"FoundBy"`
}

type storedBroken struct {
	Name    string `cbor:"Name"`
	Message string `cbor:"Message"`
}

type storedVersion struct {
	Name  string   `cbor:"Name"`
	Dir   string   `cbor:"Dir"`
	Files []string `cbor:"Files"`
}

func packFaults(d *Detection) storedFaults {
	return storedFaults{
		Faults:   each(d.Findings.Faults, func(f faults.Fault) storedFault { return storedFault{f.Name, f.FoundBy.Words()} }),
		Broken:   each(d.Findings.Broken, func(v faults.Broken) storedBroken { return storedBroken(v) }),
		Versions: each(d.Versions, func(v faults.Version) storedVersion { return storedVersion(v) }),
		Unsteady: d.Findings.Unsteady, OutputOnly: d.Compare == kill.Output, VerdictOnly: d.Compare == kill.Verdict,
	}
}

func unpackFaults(s storedFaults) *Detection {
	findings := &faults.Findings{
		Faults:   each(s.Faults, func(f storedFault) faults.Fault { return faults.Fault{Name: f.Name, FoundBy: bitset.From(f.FoundBy)} }),
		Broken:   each(s.Broken, func(v storedBroken) faults.Broken { return faults.Broken(v) }),
		Unsteady: s.Unsteady,
	}
	versions := each(s.Versions, func(v storedVersion) faults.Version { return faults.Version(v) })
	compare := kill.All
	if s.OutputOnly {
		compare = kill.Output
	} else if s.VerdictOnly {
		compare = kill.Verdict
	}
	return &Detection{Findings: findings, Versions: versions, Compare: compare}
}
