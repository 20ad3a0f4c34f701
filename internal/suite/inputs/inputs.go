// Package inputs generates tests from a description of a program's input.
//
// A test depends only on the Spec and on its own number, so a longer suite
// extends a shorter one. The package uses no random source, maths routine or
// fused operation that could differ between platforms or Go versions.
package inputs

import (
	"iter"
	"slices"
)

// Scheme is a way to choose values.
type Scheme struct {
	Name, Summary string

	// check, if set, refuses a field that the scheme cannot fill.
	check func(*Field) error
	// prepare does the work that all tests share, and returns the generator of each.
	prepare func(Spec) generator
}

// A generator returns the words of one test, and takes every random choice from r.
type generator func(test int, r *random) []string

// Schemes lists every scheme.
func Schemes() []Scheme { return []Scheme{uniformScheme, split433Scheme, boundaryScheme, mixedScheme} }

// SchemeNamed returns one of Schemes, and panics if there is no such scheme.
func SchemeNamed(name string) Scheme {
	all := Schemes()
	return all[slices.IndexFunc(all, func(s Scheme) bool { return s.Name == name })]
}

// Check refuses a field that the scheme cannot fill.
func (s Scheme) Check(f *Field) error {
	if s.check == nil {
		return nil
	}
	return s.check(f)
}

// Spec describes a suite of any length.
type Spec struct {
	Scheme string
	Seed   uint64
	Fields []Field
	// Constants guide the schemes that use them.
	Constants Constants
}

// Generate yields the words of each of the first n tests, in a slice of its
// own. The fields must have passed the scheme's Check.
func Generate(s Spec, n int) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		makeTest := SchemeNamed(s.Scheme).prepare(s)
		var r random
		for test := range n {
			r = newRandom(s.Seed, test)
			if !yield(makeTest(test, &r)) {
				return
			}
		}
	}
}
