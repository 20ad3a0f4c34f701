package goalset

import (
	"cmp"
	"fmt"
	"slices"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/lists"
	"covpipe/internal/mutant"
	"covpipe/internal/text"
)

// Mutant makes a goal of each mutant that a test was seen to kill.
const Mutant Name = "mutant"

func mutantKills(in Inputs) Set {
	result := cmp.Or(in.Mutants, &mutant.Result{})
	var killed []int // The place of each goal's mutant in the result.
	killedBy := map[int][]uint32{}
	for i, m := range result.Mutants {
		if m.Status == mutant.Killed {
			for _, test := range m.KilledBy {
				killedBy[test] = append(killedBy[test], uint32(len(killed)))
			}
			killed = append(killed, i)
		}
	}
	return Set{
		Name: Mutant, Len: len(killed), Noun: "mutant kill", Meaning: text.Count(len(killed), "mutant") + " that some test kills",
		Locate:  func(goal uint32) Goal { return LocateMutant(result, killed[goal]) },
		FoundBy: func(goals []uint32, test int) []uint32 { return append(goals, killedBy[test]...) },
		Missing: func(r *Rerun, predicted []uint32) ([]uint32, error) {
			if r.TotalOnly {
				return nil, nil
			}
			confirmed, err := r.KillMutants(lists.Map(predicted, func(goal uint32) int { return killed[goal] }))
			return slices.DeleteFunc(predicted, func(goal uint32) bool { return contains(confirmed, killed[goal]) }), err
		},
	}
}

// LocateMutant describes one of a result's mutants, whether or not it is a goal.
func LocateMutant(result *mutant.Result, index int) Goal {
	m := &result.Mutants[index]
	before, after := text.Squeeze(m.Original), text.Squeeze(m.Replacement)
	// Of a long edit, only what differs is shown.
	const width = 40
	if _, removed, added := text.Difference(before, after); max(len(before), len(after)) > width {
		before, after = text.Abridge(removed, width), text.Abridge(added, width)
		if removed != text.Squeeze(m.Original) {
			before, after = "…"+before+"…", "…"+after+"…"
		}
	}
	return Goal{
		File: &coverage.File{Path: m.Path, Text: result.Sources[m.Path]}, Line: m.Start.Line,
		What: fmt.Sprintf("mutant %d: %s → %s", index+1, before, after),
	}
}
