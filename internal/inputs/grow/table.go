package grow

import (
	"math"
	"slices"

	"covpipe/internal/run/sancov"
)

// mostEntries is how many values an operand may have had, and still count as an entry of a table.
const mostEntries = 8

// entries are the values that one operand of a site has had, up to one more than mostEntries.
type entries []float64

func (e *entries) add(x float64) {
	if len(*e) <= mostEntries && !slices.Contains(*e, x) {
		*e = append(*e, x)
	}
}

// isTableFor reports whether the other operand is compared with a few fixed values, as in `credit >= prices[item]`.
func (e entries) isTableFor(other entries) bool {
	return len(e) > 1 && len(e) <= mostEntries && len(other) > mostEntries
}

// addTableCases follows each comparison with an entry of a table by a case for that entry, as if the program had a switch there.
// So the search meets every entry, although they all share one branch.
func (s *search) addTableCases(t *testRun) {
	all := make([]sancov.Comparison, 0, len(t.Comparisons))
	for _, c := range t.Comparisons {
		all = append(all, c)
		site, entry := s.targets.sites[c.Site], c.Left-c.Gap
		switch {
		case site == nil || c.Kind != sancov.Integer || site.instruction.library:
			continue
		case site.left.isTableFor(site.right):
			entry = c.Left
		case !site.right.isTableFor(site.left):
			continue
		}
		c.Site, c.Kind, c.Part, c.Next = mix(c.Site, math.Float64bits(entry)), sancov.Case, tablePart, 0
		if c.Gap == 0 {
			c.Next = 1
		}
		all = append(all, c)
	}
	t.Comparisons = all
}

// tablePart sets the cases of a table apart from the comparison itself.
const tablePart = math.MaxUint16
