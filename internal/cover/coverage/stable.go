package coverage

import (
	"cmp"
	"slices"
)

// Stable returns what every run reached, each with its least count. It may
// share memory with the runs.
func (m Measurement) Stable() Counts {
	if len(m.Runs) == 0 {
		return Counts{}
	}
	stable := m.Runs[0]
	for _, run := range m.Runs[1:] {
		stable = Counts{
			Branches:   commonHits(stable.Branches, run.Branches),
			Lines:      commonHits(stable.Lines, run.Lines),
			Functions:  commonHits(stable.Functions, run.Functions),
			Conditions: commonHits(stable.Conditions, run.Conditions),
			Taken100: slices.DeleteFunc(slices.Clone(stable.Taken100), func(branch uint32) bool {
				_, found := slices.BinarySearch(run.Taken100, branch)
				return !found
			}),
		}
	}
	return stable
}

func commonHits(a, b []Hit) []Hit {
	var common []Hit
	for len(a) > 0 && len(b) > 0 {
		switch cmp.Compare(a[0].Index, b[0].Index) {
		case -1:
			a = a[1:]
		case 1:
			b = b[1:]
		default:
			common = append(common, Hit{a[0].Index, min(a[0].Count, b[0].Count)})
			a, b = a[1:], b[1:]
		}
	}
	return common
}
