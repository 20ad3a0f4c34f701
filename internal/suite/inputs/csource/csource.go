// Package csource reads C and C++ sources for hints at the inputs that matter:
// their literals, and the conditions under which their branches are taken.
//
// It is no compiler. It accepts any text, passes over what it does not know,
// and may be wrong: a bad hint costs one test, and never a wrong measurement.
package csource

import (
	"covpipe/internal/cc/syntax"
)

// Hints is what a program's sources tell about its input.
type Hints struct {
	// Numbers are in the order of the sources, repeats included. Characters are among them.
	Numbers []Number
	// Strings holds each string and character once, with its escapes decoded.
	Strings []string
	// Conditions holds one for each way of each branch that depends on the input.
	Conditions []Condition
}

// Source is a file of a program. The extension of its path says whether it is C or C++.
type Source struct {
	Path string
	Text []byte
}

// A unit is a piece of code that is parsed by itself: a file, or the body of a macro.
type unit struct {
	code *syntax.Node
	// macro is the #define that the code comes from, if any. The code is then a statement that returns the macro's value.
	macro *syntax.Node
}

// Skim reads the sources of one program.
func Skim(sources ...Source) Hints {
	var units []unit
	for _, source := range sources {
		file := parse(source.Path, string(source.Text))
		for n := range file.All() {
			// The parser leaves a macro's body as text.
			if n.Is("preproc_arg") && n.Parent.Is("preproc_def", "preproc_function_def") {
				units = append(units, unit{parse(source.Path, "return "+n.Text+"\n;"), n.Parent})
			}
		}
		units = append(units, unit{code: file})
	}
	var tokens []*syntax.Node
	for _, u := range units {
		tokens = appendTokens(tokens, u.code)
	}
	return Hints{Numbers: numbers(tokens), Strings: distinctStrings(tokens), Conditions: conditions(units)}
}

// nameOf returns the name that a declarator declares or an expression refers to, without qualifiers such as "std::".
func nameOf(n *syntax.Node) string {
	switch {
	case n == nil:
		return ""
	case n.Field("declarator") != nil:
		return nameOf(n.Field("declarator"))
	case n.Field("name") != nil:
		return nameOf(n.Field("name"))
	case n.Is("reference_declarator", "parenthesized_declarator"):
		return nameOf(last(n.Operands()))
	}
	return n.Text
}

func last(nodes []*syntax.Node) *syntax.Node { return at(nodes, len(nodes)-1) }

// at returns nil where i is out of range.
func at(nodes []*syntax.Node, i int) *syntax.Node {
	if i < 0 || i >= len(nodes) {
		return nil
	}
	return nodes[i]
}
