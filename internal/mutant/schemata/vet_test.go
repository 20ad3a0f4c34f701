package schemata

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"covpipe/internal/mutant/operator"
)

// The file has three functions of ten mutants each.
func TestVet(t *testing.T) {
	many := []int{1, 2, 3, 4, 25, 26}
	for _, c := range []struct {
		atFault           []int
		thorough, disturb bool
		dropped           []int
	}{
		{atFault: []int{0, 17, 29}, dropped: []int{0, 17, 29}},
		{atFault: many, disturb: true},
		{atFault: many, thorough: true, dropped: []int{1, 2, 3, 4, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29}},
		{thorough: true, disturb: true},
	} {
		var mutants []Mutant
		for id := range 30 {
			mutants = append(mutants, Mutant{"p.c", operator.Edit{Host: operator.Span{Start: id, End: id + 1}, FirstLine: id / 10}})
		}
		s := New(mutants, map[string][]byte{"p.c": make([]byte, len(mutants))})
		err := s.vet(func(replace map[string][]byte) (bool, error) {
			holds := func(id int) bool { return bytes.Contains(replace["p.c"], fmt.Appendf(nil, "covpipe_%d ", id)) }
			return c.atFault != nil && !slices.ContainsFunc(c.atFault, holds), nil
		}, c.thorough)
		var dropped []int
		for id := range mutants {
			if !s.Valid(id) {
				dropped = append(dropped, id)
			}
		}
		if err != nil || s.Disturbs() != c.disturb || !slices.Equal(dropped, c.dropped) {
			t.Errorf("%+v: dropped %v, disturbs: %t, error: %v", c, dropped, s.Disturbs(), err)
		}
	}
}
