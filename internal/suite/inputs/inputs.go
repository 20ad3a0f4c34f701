// Package inputs generates tests from a description of a program's input.
//
// A test depends only on the Spec and on its own number, so a longer suite
// extends a shorter one. The package uses no random source, maths routine or
// fused operation that could differ between platforms or Go versions.
package inputs

import (
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/dustin/go-humanize"

	"covpipe/internal/suite"
)

// Scheme is a way to choose values.
type Scheme struct {
	Name, Summary string

	// check, if set, refuses a field that the scheme cannot fill.
	check func(*Field) error
	// prepare does the work that all tests share, and returns the maker of each.
	prepare func(Spec) maker
}

// A maker returns the words of one test, taking all its luck from r.
type maker func(test int, r *random) []string

// Schemes lists every scheme.
func Schemes() []Scheme {
	return []Scheme{
		uniformScheme,
		split433Scheme,
		boundaryScheme,
		mixedScheme,
	}
}

// Spec describes a suite of any length.
type Spec struct {
	Scheme string
	Seed   uint64
	Fields []Field
	// Constants guide the schemes that use them.
	Constants Constants
}

func (s Spec) scheme() (Scheme, error) {
	var names []string
	for _, scheme := range Schemes() {
		if scheme.Name == s.Scheme {
			return scheme, nil
		}
		names = append(names, scheme.Name)
	}
	return Scheme{}, fmt.Errorf("there is no rng %q; use one of %s", s.Scheme, strings.Join(names, ", "))
}

// Check reports every field that is wrong, or that the scheme cannot fill.
func (s Spec) Check() error {
	scheme, err := s.scheme()
	if err != nil {
		return err
	}
	if len(s.Fields) == 0 {
		return errors.New("`values` is empty; list at least one field, such as {type: int}")
	}
	var problems []error
	for i := range s.Fields {
		if err := scheme.checkField(&s.Fields[i]); err != nil {
			problems = append(problems, fmt.Errorf("field %d of `values`: %w", i+1, err))
		}
	}
	if len(problems) > 0 {
		return errors.Join(problems...)
	}
	return s.checkWidth()
}

// CheckField reports what is wrong with one field, so that a caller can point at it.
func (s Spec) CheckField(i int) error {
	scheme, err := s.scheme()
	if err != nil {
		return err
	}
	return scheme.checkField(&s.Fields[i])
}

func (s Scheme) checkField(f *Field) error {
	if err := f.check(); err != nil {
		return err
	}
	if s.check != nil {
		if err := s.check(f); err != nil {
			return err
		}
	}
	if f.Type == List {
		if err := s.checkField(f.Item); err != nil {
			return fmt.Errorf("its item: %w", err)
		}
	}
	return nil
}

func (s Spec) checkWidth() error {
	var width float64
	for i := range s.Fields {
		width += s.Fields[i].widest()
	}
	if width > suite.MaxLineBytes {
		return fmt.Errorf("a test of these `values` could pass the limit of %s; lower a `repeat`, or the `max` of a string or list",
			humanize.IBytes(suite.MaxLineBytes))
	}
	return nil
}

// Generate yields the words of each of the first n tests, in a slice of its
// own. It panics on a Spec that Check refuses.
func Generate(s Spec, n int) iter.Seq[[]string] {
	if err := s.Check(); err != nil {
		panic(err)
	}
	scheme, _ := s.scheme()
	return func(yield func([]string) bool) {
		makeTest := scheme.prepare(s)
		var r random
		for test := range n {
			r = newRandom(s.Seed, test)
			if !yield(makeTest(test, &r)) {
				return
			}
		}
	}
}
