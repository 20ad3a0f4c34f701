package goalset

import (
	"slices"
	"testing"

	"github.com/bits-and-blooms/bitset"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/mutant"
	"covpipe/internal/mutant/faults"
)

func inputs() Inputs {
	return Inputs{
		Table: &coverage.Table{
			Files: []coverage.File{{Path: "p.c"}}, Functions: []coverage.Function{{Name: "main", Line: 1}},
			Lines: []coverage.Line{{Number: 1}, {Number: 2}, {Number: 3}}, Branches: []coverage.Branch{{Line: 2}, {Line: 2, Number: 1}},
		},
		Faults: &faults.Findings{Faults: []faults.Fault{{Name: "v1", FoundBy: bitset.New(2)}, {Name: "v2", FoundBy: bitset.New(2).Set(1)}}},
	}
}

func TestAListNumbersItsSetsStraightThrough(t *testing.T) {
	list := New(inputs(), Fault, Function, Line, Branch)
	run := coverage.Counts{
		Branches: []coverage.Hit{{Index: 1}}, Lines: []coverage.Hit{{Index: 0}, {Index: 2}}, Functions: []coverage.Hit{{}},
	}
	row := list.FoundBy(list.Reached(nil, run), 1)
	var names []string
	for _, goal := range row {
		names = append(names, list.Locate(goal).String())
	}
	want := []string{"p.c:2 branch 1 in main", "p.c:1 line", "p.c:3 line", "p.c:1 function main", "fault v2"}
	if !slices.Equal(row, []uint32{1, 2, 4, 5, 7}) || !slices.Equal(names, want) {
		t.Errorf("got the goals %v: %q", row, names)
	}
}

func TestOnlyKillsThatHappenAgainAreVerified(t *testing.T) {
	in := inputs()
	in.Mutants = &mutant.Result{Mutants: []mutant.Mutant{
		{Status: mutant.Survived}, {Status: mutant.Killed, KilledBy: []int{0, 1}}, {Status: mutant.Killed, KilledBy: []int{0}},
		{Status: mutant.Invalid}, {Status: mutant.Killed, KilledBy: []int{1}},
	}}
	list := New(in, Function, Mutant)
	predicted := list.FoundBy(nil, 1)
	missing, err := list.Missing(&Rerun{KillMutants: func(claimed []int) ([]int, error) {
		if !slices.Equal(claimed, []int{1, 4}) {
			t.Errorf("the mutants %v are tried again", claimed)
		}
		return []int{1}, nil
	}}, predicted)
	if err != nil || list.Len() != 4 || !slices.Equal(predicted, []uint32{1, 3}) || !slices.Equal(missing, []uint32{3}) {
		t.Errorf("of %v, %v are missing: %v", predicted, missing, err)
	}
}

// A row is the goals of Reached followed by those of FoundBy, and it must ascend.
func TestCoverageSetsComeFirst(t *testing.T) {
	detecting := false
	for _, kind := range kinds {
		set := kind(inputs())
		covers, detects := set.Reached != nil, set.FoundBy != nil
		if covers == detects || covers && detecting || detects && set.Missing == nil {
			t.Errorf("%s is out of place, or lacks a function", set.Name)
		}
		detecting = detects
	}
}

func TestCountsFallIntoTheFuzzersBuckets(t *testing.T) {
	list := New(inputs(), BranchCount)
	for name, ends := range map[string][2]uint64{
		"1": {1, 1}, "2": {2, 2}, "3": {3, 3}, "4-7": {4, 7}, "8-15": {8, 15},
		"16-31": {16, 31}, "32-127": {32, 127}, "128+": {128, 1 << 63},
	} {
		for _, count := range ends {
			row := list.Reached(nil, coverage.Counts{Branches: []coverage.Hit{{Index: 1, Count: count}}})
			if len(row) != 1 || list.Locate(row[0]).String() != "p.c:2 branch 1 in main, count "+name {
				t.Errorf("a count of %d gives the goals %v, not bucket %s of branch 1", count, row, name)
			}
		}
	}
}

func TestALayoutOpensOnlyWithItsOwnInputs(t *testing.T) {
	in := inputs()
	layout := New(in, Line, Fault).Layout()
	if list, err := layout.Open(in); err != nil || list.Len() != 5 {
		t.Errorf("got %d goals: %v", list.Len(), err)
	}
	in.Faults = nil
	for _, wrong := range []Layout{layout, {{"paths", 3}}, {}} {
		if _, err := wrong.Open(in); err == nil {
			t.Errorf("%v was opened", wrong)
		}
	}
}
