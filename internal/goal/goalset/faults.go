package goalset

import (
	"slices"

	"covpipe/internal/mutant/faults"
	"covpipe/internal/text"
)

// Fault makes a goal of each faulty version that compiled.
const Fault Name = "fault"

type faultSet []faults.Fault

func newFaults(in Inputs) Set {
	if in.Faults == nil {
		return faultSet{}
	}
	return faultSet(in.Faults.Faults)
}

func (s faultSet) Len() int { return len(s) }

func (s faultSet) Terms() Terms { return Terms{Noun: "fault", Meaning: text.Count(len(s), "fault")} }

func (s faultSet) Locate(goal uint32) Goal { return Goal{What: "fault " + s[goal].Name} }

func (s faultSet) FoundBy(goals []uint32, test int) []uint32 {
	for i, fault := range s {
		if fault.FoundBy.Test(uint(test)) {
			goals = append(goals, uint32(i))
		}
	}
	return goals
}

func (s faultSet) Missing(r *Rerun, predicted []uint32) ([]uint32, error) {
	if r.TotalOnly {
		return nil, nil
	}
	found, err := r.FindFaults()
	return slices.DeleteFunc(predicted, func(goal uint32) bool { return slices.Contains(found, s[goal].Name) }), err
}
