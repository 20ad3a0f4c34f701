package goalset

import (
	"cmp"
	"slices"

	"covpipe/internal/mutant/faults"
	"covpipe/internal/text"
)

// Fault makes a goal of each faulty version that compiled.
const Fault Name = "fault"

func faultyVersions(in Inputs) Set {
	all := cmp.Or(in.Faults, &faults.Findings{}).Faults
	return Set{
		Name: Fault, Len: len(all), Noun: "fault", Meaning: text.Count(len(all), "fault"),
		Locate: func(goal uint32) Goal { return Goal{What: "fault " + all[goal].Name} },
		FoundBy: func(goals []uint32, test int) []uint32 {
			for i, fault := range all {
				if fault.FoundBy.Test(uint(test)) {
					goals = append(goals, uint32(i))
				}
			}
			return goals
		},
		Missing: func(r *Rerun, predicted []uint32) ([]uint32, error) {
			if r.TotalOnly {
				return nil, nil
			}
			found, err := r.FindFaults()
			return slices.DeleteFunc(predicted, func(goal uint32) bool { return slices.Contains(found, all[goal].Name) }), err
		},
	}
}
