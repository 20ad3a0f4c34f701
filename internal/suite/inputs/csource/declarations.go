package csource

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"covpipe/internal/cc/syntax"
)

type function struct {
	// parameters are declarations, or the bare names of a macro or of a function in K&R style.
	parameters []*syntax.Node
	// initialisers are those of a constructor's members.
	initialisers []*syntax.Node
	body         *syntax.Node
	running      bool
}

// define takes in a unit. A macro becomes a function if it has parameters, and else a global variable.
func (w *walker) define(u unit) {
	name := nameOf(u.macro)
	switch {
	case u.macro == nil:
		w.declarations(u.code)
	case u.macro.Is("preproc_function_def"):
		w.functions[name] = &function{parameters: u.macro.Field("parameters").Operands(), body: u.code}
	case !u.code.Broken:
		w.assign(w.global(name), w.evaluate(last(at(u.code.Operands(), 0).Operands())).value)
	}
}

// declarations takes in the functions, constants and variables of a file, namespace or class.
func (w *walker) declarations(n *syntax.Node) {
	switch n.Kind {
	case "function_definition":
		w.defineFunction(n)
	case "enumerator_list":
		w.enumerate(n)
	default:
		for _, child := range n.Operands() {
			w.declarations(child)
		}
		if n.Is("declaration", "field_declaration") {
			w.declaration(n)
		}
	}
}

func (w *walker) defineFunction(n *syntax.Node) {
	f := &function{body: n.Field("body")}
	for _, child := range n.Children {
		if child.Is("field_initializer_list") {
			f.initialisers = child.Operands()
		}
	}
	for part := range n.Field("declarator").All() {
		if part.Is("function_declarator") {
			f.parameters = part.Field("parameters").Operands()
			break
		}
	}
	w.functions[nameOf(n)] = f
}

func (w *walker) enumerate(list *syntax.Node) {
	next := never
	for _, member := range list.Operands() {
		if value := member.Field("value"); value != nil {
			next = w.evaluate(value).value
		}
		w.declare(nameOf(member), otherType).value = next
		next = w.binary(opAdd, next, always)
	}
}

func (w *walker) declaration(n *syntax.Node) {
	parts := n.Operands()
	for i, part := range parts {
		if part.Role != "declarator" {
			continue
		}
		initial := part.Field("value")
		if next := at(parts, i+1); next != nil && next.Role == "default_value" {
			initial = next
		}
		w.declarator(part, n.Field("type"), initial)
	}
}

func (w *walker) declarator(n, typeName, initial *syntax.Node) {
	constructor, isClass := w.functions[nameOf(typeName)]
	if isClass && (initial == nil || initial.Is("argument_list", "initializer_list")) {
		// The parser cannot tell `Box b(x, y)` from a function's declaration, whose parameters are then the arguments.
		w.inline(constructor, w.arguments(cmp.Or(initial, n.Field("parameters"))))
		return
	}
	var values []term
	if initial.Is("initializer_list", "argument_list") {
		for _, element := range w.arguments(initial) {
			values = append(values, element.value)
		}
	} else {
		values = []term{w.evaluate(initial).value}
	}
	v := w.declare(nameOf(n), typeOf(typeName))
	switch {
	case v.declared == streamType:
		v.value = always
	case len(values) == 1:
		w.assign(v, values[0])
	default:
		v.elements = values
	}
}

type declaredType uint8

const (
	otherType declaredType = iota
	integerType
	unsignedType // of 32 bits
	floatType
	streamType
)

var wordPattern = regexp.MustCompile(`\w+`)

// typeOf returns what the words of a type say about its arithmetic.
func typeOf(n *syntax.Node) declaredType {
	declared := otherType
	if n == nil || n.Field("body") != nil {
		return declared
	}
	for _, word := range wordPattern.FindAllString(n.Text, -1) {
		switch {
		case word == "float", word == "double":
			return floatType
		case strings.HasSuffix(word, "stream"):
			return streamType
		case declared == otherType && (word == "unsigned" || word == "uint32_t"), declared == unsignedType && word == "int":
			declared = unsignedType
		case slices.Contains([]string{"int", "long", "short", "char", "signed"}, word), strings.HasSuffix(word, "_t"):
			declared = integerType
		}
	}
	return declared
}
