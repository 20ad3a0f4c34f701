package operator

import (
	"regexp"
	"strings"
)

// A class is as much of a type as the operators need to know.
type class int

const (
	unknown class = iota
	number
	pointer
	text
)

// types gives the class of variables and fields by name. With "()" behind a name it is that of the result, with "[]" that of an item.
// A name that is declared with several classes is unknown.
type types map[string]class

var numberType = regexp.MustCompile(`^(std::)?(unsigned|signed|short|long|int|char|float|double|s?size_t|ptrdiff_t|u?int\w+_t)\b`)

// long, behind a name, gives the class number if the name is an integer of 64 bits.
const long = " long"

var longType = regexp.MustCompile(`\blong( int| unsigned)*$|int64_t$`)

func (t types) read(root *node) {
	for n := range root.All() {
		if !isDeclarator(n) {
			continue
		}
		name, c := declared(n)
		t.note(name, c)
		base := n.Parent.Field("type").Text
		t.note(name+"[]", numberIf(c == pointer && indirections(n) == 1 && numberType.MatchString(base)))
		t.note(name+long, numberIf(c == number && longType.MatchString(base)))
	}
}

func numberIf(holds bool) class {
	if holds {
		return number
	}
	return unknown
}

func (t types) note(name string, c class) {
	if earlier, ok := t[name]; ok && earlier != c {
		c = unknown
	}
	t[name] = c
}

func indirections(declarator *node) (count int) {
	for n := declarator; n != nil; n = n.Field("declarator") {
		if n.Is("pointer_declarator", "array_declarator", "parenthesized_declarator") {
			count++
		}
	}
	return count
}

// isDeclarator reports whether n is all that a declaration says of one variable or function.
func isDeclarator(n *node) bool {
	return n.Role == "declarator" && n.Parent.Field("type") != nil && !n.Parent.Is("type_definition", "type_descriptor")
}

// declared returns the name and the class that a declarator declares.
func declared(declarator *node) (name string, c class) {
	if base := declarator.Parent.Field("type").Text; numberType.MatchString(base) {
		c = number
	} else if strings.Contains(strings.ToLower(base), "string") {
		c = text
	}
	suffix := ""
	for n := declarator; n != nil; {
		switch {
		case n.Is("pointer_declarator", "array_declarator"):
			c = pointer
		case n.Is("function_declarator"):
			suffix = "()"
		}
		name = n.Text
		if n.Is("reference_declarator", "parenthesized_declarator") {
			n = only(n)
		} else {
			n = n.Field("declarator")
		}
	}
	return name + suffix, c
}

// nameOf is the name of a function. With an implicit int, the parser takes it for the type.
func nameOf(function *node) string {
	declarator := function.Field("declarator")
	if declarator == nil || function.Field("type") == nil {
		return ""
	} else if declarator.Is("parenthesized_declarator") {
		return function.Field("type").Text
	}
	name, _ := declared(declarator)
	return strings.TrimSuffix(name, "()")
}

// classOf guesses the class of an expression.
func (f *file) classOf(n *node) class {
	switch {
	case n.Is("number_literal", "char_literal", "sizeof_expression"), f.isConstant(n):
		return number
	case n.Is("string_literal", "concatenated_string", "raw_string_literal"):
		return text
	case n.Is("null", "this", "new_expression"), n.Is("pointer_expression") && sign(n) == "&":
		return pointer
	case n.Is("cast_expression") && strings.HasSuffix(n.Field("type").Text, "*"):
		return pointer
	case n.Is("parenthesized_expression"):
		return f.classOf(only(n))
	case isBinary(n, "+"):
		return max(f.classOf(n.Field("left")), f.classOf(n.Field("right")))
	case n.Is("subscript_expression"), n.Is("pointer_expression"):
		return f.lookUp(n.Field("argument"), "[]")
	case n.Is("call_expression"):
		return f.lookUp(n.Field("function"), "()")
	}
	return f.lookUp(n, "")
}

// lookUp tries the function around a name first, and then the project.
func (f *file) lookUp(n *node, suffix string) class {
	if n.Is("field_expression") {
		return f.types[f.source(n.Field("field"))+suffix]
	}
	if !n.Is("identifier") {
		return unknown
	}
	if function := n.Inside("function_definition"); function != nil {
		if f.locals[function] == nil {
			f.locals[function] = types{}
			f.locals[function].read(function)
		}
		if c, ok := f.locals[function][n.Text+suffix]; ok {
			return c
		}
	}
	return f.types[n.Text+suffix]
}

// readConstants notes which names are declared as constant numbers, and never as anything else.
// Enumerators count only in C, since C++ would not take their sums.
func (f *file) readConstants() {
	note := func(name string, constant bool) {
		earlier, seen := f.constants[name]
		f.constants[name] = constant && (earlier || !seen)
	}
	for n := range f.root.All() {
		switch {
		case n.Is("enumerator"):
			note(f.source(n.Field("name")), !f.cxx)
		case isDeclarator(n):
			name, c := declared(n)
			note(name, c == number && f.declaresConstant(n) && !f.hasCharacter(n))
		case n.Is("function_definition") && isConstexpr(n):
			f.constexpr[shortName(nameOf(n))] = true
		}
	}
}

// declaresConstant reports whether a declarator gives a constant its value, which the compiler may then fold.
func (f *file) declaresConstant(declarator *node) bool {
	value := declarator.Field("value")
	if value == nil {
		value = declarator.Parent.Field("default_value")
	}
	if value == nil || !hasWord(declarator.Parent, "const", "constexpr") || declarator.Parent.Is("optional_parameter_declaration") {
		return false
	}
	for n := range value.All() {
		isFolded := f.macros[n.Text] != nil || f.cxx && (f.constants[n.Text] || f.constexpr[n.Text])
		if n.Is("identifier", "this") && n.Inside("sizeof_expression") == nil && !isFolded {
			return hasWord(declarator.Parent, "constexpr", "static") || declarator.Inside("compound_statement") == nil
		}
	}
	return true
}

var constexprWord = regexp.MustCompile(`(?i)constexpr`)

// isConstexpr also knows a function that a macro such as MY_CONSTEXPR makes constexpr.
func isConstexpr(function *node) bool {
	head := function.Field("declarator")
	return head != nil && constexprWord.MatchString(function.Text[:head.Start-function.Start])
}

// isConstant reports whether n is the name of a number.
func (f *file) isConstant(n *node) bool {
	if !n.Is("identifier", "qualified_identifier") {
		return false
	}
	if f.macros[n.Text] != nil {
		return f.macros.all(n.Text, func(m *macro) bool { return m.parameters == nil && f.isNumeric(m.expression()) })
	}
	return f.constants[n.Text[strings.LastIndex(n.Text, ":")+1:]]
}

// hasCharacter reports whether n ends in a character literal of C++. Adding to that gives an int, which may choose another overload.
func (f *file) hasCharacter(n *node) bool { return f.cxx && strings.HasSuffix(n.Text, "'") }

// isNumeric reports whether a macro's body is made of numbers and other macros.
func (f *file) isNumeric(body *node) bool {
	if body == nil || f.hasCharacter(body) {
		return false
	}
	for n := range body.All() {
		known := n.Is("identifier") && f.macros[n.Text] != nil
		if n.Named && !known && !n.Is("number_literal", "char_literal", "character", "escape_sequence",
			"parenthesized_expression", "binary_expression", "unary_expression") {
			return false
		}
	}
	return true
}
