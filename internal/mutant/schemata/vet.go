package schemata

import "slices"

// Disturbs reports whether the program behaves otherwise than the original, and Vet has found no mutants to blame.
func (s *Schemata) Disturbs() bool { return s.disturbs }

// A trialFunc builds the program with some files replaced, and reports whether it behaves as the original does.
type trialFunc func(replace map[string][]byte) (bool, error)

// companies say which mutants go with a culprit. Each takes a bisection to find, so after a few the next, wider rule holds.
var companies = []func(a, b Mutant) bool{
	func(a, b Mutant) bool { return a.Path == b.Path && a.Host == b.Host },
	func(a, b Mutant) bool { return a.Path == b.Path && a.FirstLine == b.FirstLine },
	func(a, b Mutant) bool { return a.Path == b.Path },
}

const culpritsPerCompany = 4

// vet finds the first switch at fault, drops it, and goes on behind it. Only if it is thorough does it give up whole functions and files.
func (s *Schemata) vet(trial trialFunc, thorough bool) error {
	behavesUpTo := func(end int) (bool, error) {
		return trial(s.rewrite(func(id int) bool { return id < end && s.Valid(id) }))
	}
	most := culpritsPerCompany
	if thorough {
		most *= len(companies)
	}
	// If the program differs without any switch, no mutant is to blame.
	bare, err := behavesUpTo(0)
	before := slices.Clone(s.states)
	// The mutants before good are known to do no harm.
	for good, culprits := 0, 0; bare && err == nil; culprits++ {
		if behaves, err := behavesUpTo(len(s.mutants)); behaves || err != nil {
			return err
		}
		if culprits == most || good == len(s.mutants) {
			break
		}
		good, err = firstFailure(good, len(s.mutants), behavesUpTo)
		for id, m := range s.mutants {
			if err == nil && companies[culprits/culpritsPerCompany](m, s.mutants[good]) {
				s.states[id] = invalid
			}
		}
		good++
	}
	s.states, s.disturbs = before, err == nil
	return err
}

// firstFailure returns the number whose inclusion makes a test fail, which passes up to good and fails up to bad.
func firstFailure(good, bad int, passesUpTo func(end int) (bool, error)) (int, error) {
	for bad-good > 1 {
		middle := (good + bad) / 2
		passes, err := passesUpTo(middle)
		switch {
		case err != nil:
			return 0, err
		case passes:
			good = middle
		default:
			bad = middle
		}
	}
	return good, nil
}
