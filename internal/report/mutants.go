package report

import (
	"fmt"
	"io"
	"slices"

	"covpipe/internal/goal/goalset"
	"covpipe/internal/lists"
	"covpipe/internal/mutant"
	"covpipe/internal/report/doc"
	"covpipe/internal/report/mutation"
	"covpipe/internal/text"
)

// mutantVerdicts give the mutation score. The search for kills is lazy, so a pick may kill more than was seen.
func (r *Report) mutantVerdicts() []doc.Verdict {
	s := r.mutants
	if s == nil {
		return nil
	}
	survived := s.Decided() - s.Full - s.Unreached
	rest := fmt.Sprintf("Of %s, the full suite kills %s, lets %s survive and does not reach %s.",
		text.Count(s.Decided(), "mutant"), comma(s.Full), comma(survived), comma(s.Unreached))
	verdict := good("No mutant lost", "the reduced suite kills every mutant that the full suite was seen to kill. "+rest)
	switch lost := s.Full - s.Reduced; {
	case s.Decided() == 0:
		verdict = neutral("No mutation score", "no mutant was decided.")
	case s.Full == 0:
		verdict = caution("No mutant killed", "the tests do not notice changes to the code. "+rest)
	case lost == 0 && r.refuted():
		verdict = neutral("Mutants", "the second run did not confirm all that was measured. "+rest)
	case lost > 0:
		verdict = caution("Up to "+text.Count(lost, "mutant")+" lost",
			"no chosen test was seen to kill them, though not all were tried. "+rest)
	}
	if s.Undecided == 0 {
		return []doc.Verdict{verdict}
	}
	detail := "time ran out, so these are in no score, and the pick may not kill them. " + r.in.Advice.Undecided
	return []doc.Verdict{verdict, caution(text.Count(s.Undecided, "undecided mutant"), detail)}
}

// mutantSections list the mutants that call for new tests.
func (r *Report) mutantSections(most int) []doc.Section {
	result := r.in.Mutants
	if result == nil {
		return nil
	}
	locate := func(index uint32) goalset.Goal { return goalset.LocateMutant(result, int(index)) }
	section := func(status mutant.Status, title, note string) []doc.Section {
		var indexes []uint32
		for i, m := range result.Mutants {
			if m.Status == status {
				indexes = append(indexes, uint32(i))
			}
		}
		return ifAny(len(indexes), doc.Section{Title: title, Note: note, Table: r.placeTable(locate, indexes, most)})
	}
	return slices.Concat(
		section(mutant.Survived, "Mutants that survive the full suite",
			"Tests run these edits and do not notice. Each shows a test worth writing, unless the edit changes nothing."),
		section(mutant.Unreached, "Mutants that no test reaches", ""))
}

// killers lists the tests that mutation.json names, in ascending order.
func (r *Report) killers() []int {
	var tests []int
	if r.in.Mutants != nil {
		for _, m := range r.in.Mutants.Mutants {
			tests = append(tests, m.KilledBy...)
		}
	}
	return lists.SortedSet(tests)
}

// mutationJSON writes mutation.json.
func (r *Report) mutationJSON(w io.Writer) error {
	return mutation.Write(w, r.in.Mutants, r.killers(), func(test int) string { return lossless(r.tests.named[test].name) })
}
