// Package csource skims C and C++ sources for hints at the inputs that matter:
// their literals, and the conditions under which their branches are taken.
//
// It is no compiler. It accepts any text, passes over what it does not know,
// and may be wrong: a bad hint costs one test, and never a wrong measurement.
package csource

// Hints is what a program's sources give away.
type Hints struct {
	// Numbers are in the order of the sources, repeats included. Characters are among them.
	Numbers []Number
	// Strings holds each string and character once, with its escapes decoded.
	Strings []string
	// Conditions holds one for each way of each branch that depends on the input.
	Conditions []Condition
}

// Skim reads the sources of one program.
func Skim(sources ...string) Hints {
	var units [][]token
	for _, source := range sources {
		units = append(units, lex(source)...)
	}
	return Hints{Numbers: numbers(units), Strings: distinctStrings(units), Conditions: conditions(units)}
}
