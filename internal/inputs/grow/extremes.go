package grow

import "covpipe/internal/inputs/value"

// extremes are the first finished runs in which a number or a length is zero, or at either end of its range.
// Other solutions of a task often treat those apart, which no mutant of this one shows.
type extremes struct {
	runs []*testRun
	seen map[extreme]bool
}

type extreme struct {
	field *value.Field
	at    float64
}

func (e *extremes) observe(t *testRun) {
	isNew := false
	for _, v := range t.input.Variables() {
		low, high := float64(v.Min), float64(v.Max)
		if v.Type == value.Float {
			low, high = v.Low, v.High
		}
		key := extreme{v.Field, v.Number()}
		if (key.at == low || key.at == high || key.at == 0) && v.Type != value.Letter && !e.seen[key] {
			e.seen[key], isNew = true, true
		}
	}
	if isNew {
		e.runs = append(e.runs, t)
	}
}
