// Package generate draws inputs from a description of what a program reads, and varies them.
//
// A test depends only on the Spec and on its own number, so a longer suite
// extends a shorter one. The package uses no random source, maths routine or
// fused operation that could differ between platforms or Go versions.
package generate

import (
	"slices"

	"covpipe/internal/inputs/literal"
	"covpipe/internal/inputs/random"
	"covpipe/internal/inputs/value"
)

// Scheme is a way to choose values.
type Scheme struct {
	Name, Summary string

	// check, if set, refuses a field that the scheme cannot fill.
	check func(*value.Field) error
	// prepare does the work that all tests share, and returns the generator of each, which takes every random choice from r.
	prepare func(s Spec, r *random.Source) func(test int) value.Value
}

// Schemes lists every scheme.
func Schemes() []Scheme { return []Scheme{uniformScheme, split433Scheme, boundaryScheme, Mixed} }

// SchemeNamed returns one of Schemes, and panics if there is no such scheme.
func SchemeNamed(name string) Scheme {
	all := Schemes()
	return all[slices.IndexFunc(all, func(s Scheme) bool { return s.Name == name })]
}

// Check refuses a field that the scheme cannot fill.
func (s Scheme) Check(f *value.Field) error {
	if s.check == nil {
		return nil
	}
	return s.check(f)
}

// Spec describes a suite of any length.
type Spec struct {
	Seed uint64
	// Input must have passed the scheme's Check.
	Input *value.Field
	// Literals guide the schemes that use them.
	Literals literal.Set
}

// Start returns a function that gives the next test at each call.
func (s Scheme) Start(spec Spec) (next func() value.Value) {
	var r random.Source
	generate, test := s.prepare(spec, &r), -1
	return func() value.Value {
		test++
		r = random.New(spec.Seed, test)
		return generate(test)
	}
}
