package schemata

import "slices"

// mostCulprits bounds the builds of a vetting. If more places are at fault, then any change of the code upsets the program.
const mostCulprits = 4

// Disturbs reports whether the program behaves otherwise than the original, and no few mutants are to blame.
func (s *Schemata) Disturbs() bool { return s.disturbs }

// A trialFunc builds the program with some files replaced, and reports whether it behaves as the original does.
type trialFunc func(replace map[string][]byte) (bool, error)

// vet finds the first switch at fault by bisection, drops it with the others on its expression, and goes on behind it.
func (s *Schemata) vet(trial trialFunc) error {
	before := slices.Clone(s.states)
	behavesUpTo := func(end int) (bool, error) {
		return trial(s.rewrite(func(id int) bool { return id < end && s.Valid(id) }))
	}
	// The mutants before good are known to do no harm.
	for good, culprits := 0, 0; culprits <= mostCulprits; culprits++ {
		if behaves, err := behavesUpTo(len(s.mutants)); behaves || err != nil {
			return err
		}
		if culprits == 0 {
			if behaves, err := behavesUpTo(0); err != nil {
				return err
			} else if !behaves {
				break
			}
		}
		if culprits == mostCulprits || good == len(s.mutants) {
			break
		}
		culprit, err := firstFailure(good, len(s.mutants), behavesUpTo)
		if err != nil {
			return err
		}
		for id, m := range s.mutants {
			if m.Path == s.mutants[culprit].Path && m.Host == s.mutants[culprit].Host {
				s.states[id] = invalid
			}
		}
		good = culprit + 1
	}
	s.states, s.disturbs = before, true
	return nil
}

// firstFailure returns the number whose inclusion makes a test fail, which passes up to good and fails up to bad.
func firstFailure(good, bad int, passesUpTo func(end int) (bool, error)) (int, error) {
	for bad-good > 1 {
		middle := (good + bad) / 2
		passes, err := passesUpTo(middle)
		if err != nil {
			return 0, err
		} else if passes {
			good = middle
		} else {
			bad = middle
		}
	}
	return good, nil
}
