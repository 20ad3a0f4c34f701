package schemata

import (
	"fmt"
	"slices"
)

// state is what the compiler has said of a mutant. It is stored as one letter.
type state = byte

const (
	withProbe    state = 'w'
	withoutProbe state = 'p'
	invalid      state = 'i'
)

// Schemata is a set of mutants, and what is known of which of them compile.
type Schemata struct {
	mutants []Mutant
	// texts holds the original of each file that has a mutant.
	texts  map[string][]byte
	states []state
	places []place
	// proved marks the mutants that have been in a build that succeeded.
	// waiting marks those that are left out for now, to tell which of several suspects is to blame.
	proved, waiting []bool
	disturbs        bool
}

// New takes mutants together with the texts of their files.
func New(mutants []Mutant, texts map[string][]byte) *Schemata {
	n := len(mutants)
	return &Schemata{
		mutants: mutants, texts: texts, states: slices.Repeat([]state{withProbe}, n),
		places: make([]place, n), proved: make([]bool, n), waiting: make([]bool, n),
	}
}

// Valid reports whether a mutant is in the program.
func (s *Schemata) Valid(id int) bool { return s.states[id] != invalid }

func (s *Schemata) included(id int) bool { return s.Valid(id) && !s.waiting[id] }

// A compileFunc builds the program with some files replaced. It returns the messages of each step that the tools refused.
type compileFunc func(replace map[string][]byte) (refusals []string, err error)

// settle builds until a program holds every mutant that compiles. Most errors name their mutants, which all
// go at once. For any other error, half of its suspects wait until a build succeeds, and are then tried again.
func (s *Schemata) settle(compile compileFunc) error {
	for checkedBare := false; ; {
		refusals, err := compile(s.rewrite(s.included))
		if err != nil {
			return err
		}
		if len(refusals) == 0 {
			if !s.admitWaiting() {
				return nil
			}
			continue
		}
		if s.blameByPlace(refusals) {
			continue
		}
		// The mutants may not be to blame at all.
		suspects := s.suspectsByFile(refusals[0])
		if !checkedBare && len(suspects) > 0 {
			checkedBare = true
			bare, err := compile(s.rewrite(func(int) bool { return false }))
			if err != nil {
				return err
			}
			if len(bare) > 0 {
				refusals, suspects = bare, nil
			}
		}
		if len(suspects) == 0 {
			return fmt.Errorf("the program cannot be built again, even without mutants:\n%s", firstLines(refusals[0]))
		}
		s.narrow(suspects)
	}
}

func (s *Schemata) rewrite(chosen func(id int) bool) map[string][]byte {
	byPath := map[string][]int{}
	for id, m := range s.mutants {
		if chosen(id) {
			byPath[m.Path] = append(byPath[m.Path], id)
		}
	}
	files := map[string][]byte{}
	for path, text := range s.texts {
		files[path] = s.render(text, byPath[path])
	}
	return files
}

// admitWaiting follows a build that succeeded, and reports whether any mutant had been waiting.
func (s *Schemata) admitWaiting() bool {
	for id := range s.mutants {
		s.proved[id] = s.included(id)
	}
	admitted := slices.Contains(s.waiting, true)
	clear(s.waiting)
	return admitted
}

// narrow drops a sole suspect, or else lets half of them wait.
func (s *Schemata) narrow(suspects []int) {
	if len(suspects) == 1 {
		s.states[suspects[0]] = invalid
		return
	}
	for _, id := range suspects[len(suspects)/2:] {
		s.waiting[id] = true
	}
}
