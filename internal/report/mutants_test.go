package report

import (
	"strings"
	"testing"

	"covpipe/internal/goal/goalset"
	"covpipe/internal/goal/matrix"
	"covpipe/internal/goal/verify"
	"covpipe/internal/mutant"
	"covpipe/internal/setcover"
)

// mutated gives the small run a mutant of each status, and one more that only test 4 kills. Test 4 covers what test 1 does.
func mutated(t *testing.T, pick setcover.Pick) Input {
	in := small(t)
	in.Mutants = &mutant.Result{Sources: map[string][]byte{"p.cpp": []byte(smallSource)}}
	add := func(status mutant.Status, replacement string, killers ...int) {
		in.Mutants.Mutants = append(in.Mutants.Mutants, mutant.Mutant{
			Path: "p.cpp", Start: mutant.Position{Line: 2}, Original: "x <\n 0", Replacement: replacement,
			Status: status, KilledBy: killers,
		})
	}
	add(mutant.Invalid, "x <")
	add(mutant.Killed, "x > 0", 0, 1)
	add(mutant.Survived, "x <= 0")
	add(mutant.Killed, "x == 0", 3)
	add(mutant.Unreached, "x != 0")
	add(mutant.Undecided, "x >= 0")
	in.Goals = goalset.New(goalset.Inputs{Table: in.Coverage.Table, Mutants: in.Mutants}, goalset.Branch, goalset.Mutant)
	var err error
	in.Matrix, err = matrix.New(t.Context(), in.Coverage, in.Goals)
	check(t, err)
	in.Selection = setcover.Selection{Pick: pick, Unit: setcover.UnitTests}
	return in
}

func TestMutantsAreScoredInEveryFormat(t *testing.T) {
	in := mutated(t, setcover.Pick{Tests: []int{3, 1}, Gains: []int{4, 2}, Objective: setcover.MinCost, Cost: 2, Bound: 2, Optimal: true})
	r := build(t, in)
	wantPhrases(t, written(t, r.Text), "keep all branches and mutant kills that the full suite reaches (6).",
		"Mutants killed 2/4 50.00% 2/4 50.00%", "Proven optimal for the kills that were seen:", "No mutant lost", "1 undecided mutant",
		"Mutants that survive the full suite (1)", "p.cpp:2 mutant 3: x < 0 → x <= 0 template", "Mutants that no test reaches (1)")
	for in.MutantsUnder = 50; in.MutantsUnder <= 51; in.MutantsUnder++ {
		if got := build(t, in).Shortfall(); strings.Contains(got, "kills 50.00% of the decided mutants (2 of 4)") != (in.MutantsUnder > 50) {
			t.Errorf("under %v: %q", in.MutantsUnder, got)
		}
	}
	wantPhrases(t, written(t, r.Markdown), "Mutants killed", "for the kills that were seen")
	wantPhrases(t, written(t, r.HTML), "Mutants killed", "for the kills that were seen", "Mutants that survive the full suite")
	wantJSON(t, written(t, r.JSON), `{"criteria": ["branch"],
		"mutants": {"total": 5, "invalid": 1, "unreached": 1, "undecided": 1, "full": 2, "reduced": 2}}`)

	in.Verification = &verify.Result{Reduced: verify.Check{Missing: []uint32{8}}}
	got := written(t, build(t, in).Text)
	wantPhrases(t, got, "The verification failed", "missed 1 predicted goal: p.cpp:2 mutant 4: x < 0 → x == 0")
	if strings.Contains(got, "No mutant lost") || strings.Contains(got, "Proven") {
		t.Errorf("claims outlast a failed verification:\n%s", got)
	}
}

func TestALostMutantIsNamed(t *testing.T) {
	r := build(t, mutated(t, setcover.Pick{Tests: []int{0, 1}, Gains: []int{4, 1}, Objective: setcover.MaxCoverage}))
	wantPhrases(t, written(t, r.Text), "Mutants killed 2/4 50.00% 1/4 25.00%", "Up to 1 mutant lost")
	wantJSON(t, written(t, r.JSON), `{"lost": ["p.cpp:2 mutant 4: x < 0 → x == 0"]}`)
}
