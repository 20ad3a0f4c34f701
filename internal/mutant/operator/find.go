package operator

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"covpipe/internal/cc/syntax"
)

type node = syntax.Node

// Project is what the files of a program say of its names.
type Project struct {
	// SkipCalls are globs for the functions whose calls get no edits.
	SkipCalls []string

	macros macros
	// types holds the names that are declared anywhere, and constants those that stand for a number.
	types     types
	constants map[string]bool
	// constexpr holds the functions that the compiler may call itself.
	constexpr map[string]bool
	// getters holds the functions that only return the value of an expression without side effects.
	getters map[string]bool
	files   map[string]*file
}

// Source is the text of a file, with the language that it is compiled as.
type Source struct {
	Text []byte
	CXX  bool
}

// file is a parsed source.
type file struct {
	*Project
	text string
	cxx  bool
	root *node
	// locals caches the names that each function declares.
	locals map[*node]types
	// marked holds the lines that a marker excludes.
	marked   map[int]bool
	mistakes []string
}

// NewProject reads all sources and headers of a program, by path.
func NewProject(sources map[string]Source) *Project {
	p := &Project{macros: macros{}, types: types{}, constants: map[string]bool{}, constexpr: map[string]bool{}, files: map[string]*file{}}
	// A macro's first definition decides whether it counts as one with arguments, so the order must be the same in every run.
	paths := slices.Sorted(maps.Keys(sources))
	for _, path := range paths {
		p.macros.read(string(sources[path].Text))
	}
	for _, path := range paths {
		source := sources[path]
		root := parse(p.macros.hideAttributes(string(source.Text)), source.CXX)
		f := &file{Project: p, text: string(source.Text), cxx: source.CXX, root: root, locals: map[*node]types{}, marked: map[int]bool{}}
		p.files[path] = f
		p.types.read(root)
		f.readConstants()
		f.readMarkers()
	}
	// p.getters stays empty meanwhile, so that the result does not depend on the order of the files.
	getters := map[string]bool{}
	for _, f := range p.files {
		f.readGetters(getters)
	}
	p.getters = getters
	return p
}

func parse(text string, cxx bool) *node {
	if cxx {
		return syntax.Parse("source.cpp", []byte(text))
	}
	return syntax.Parse("source.c", []byte(text))
}

// Edits lists the edits of a file, outer ones first. hasCode says whether the compiler made code for a line,
// which leaves out the arms of an #if that are not compiled, and templates that are never used.
func (p *Project) Edits(path string, hasCode func(line int) bool) (edits []Edit) {
	f := p.files[path]
	var visit func(n, body *node, live bool)
	visit = func(n, body *node, live bool) {
		if f.isOffLimits(n) {
			return
		}
		if body == nil && n.Is("compound_statement", "field_initializer_list") {
			body = n
		}
		if isStep(n) {
			live = body != nil && !n.Broken && hasAnyCode(n, hasCode) && !f.mayBeMisread(n)
		} else if n.Is("compound_statement", syntax.Error) {
			live = false
		}
		if live && !f.isMarked(n) {
			edits = append(edits, f.editsOf(n, body)...)
		}
		for _, child := range n.Operands() {
			visit(child, body, live)
		}
	}
	visit(f.root, nil, false)
	return edits
}

func (f *file) editsOf(n, body *node) (edits []Edit) {
	for _, o := range operators {
		for _, e := range o.edits(f, n) {
			e.Span, e.Host, e.Operator = spanOf(n), cmp.Or(e.Host, spanOf(n)), o.name
			if function := n.Inside("function_definition"); f.cxx && function != nil && isConstexpr(function) {
				e.Guarded = f.setApart(n, f.guard(n, e))
			}
			e.Replacement = f.setApart(n, e.Replacement)
			// The lines that follow keep their numbers, which a program may print.
			e.Replacement += strings.Repeat("\n", max(strings.Count(n.Text, "\n")-strings.Count(e.Replacement, "\n"), 0))
			e.FirstLine, e.LastLine = body.Line, body.EndLine()
			edits = append(edits, e)
		}
	}
	return edits
}

// guard writes an edit so that it holds only while the program runs.
func (f *file) guard(n *node, e Edit) string {
	const compiling = "__builtin_is_constant_evaluated()"
	switch e.Form {
	case Value:
		return "(" + compiling + " ? (" + f.source(n) + ") : (" + e.Replacement + "))"
	case Deleted, Skipped:
		return "{ if (" + compiling + ") " + f.source(n) + " }"
	}
	return "(" + compiling + " ? bool(" + f.source(n) + ") : bool(" + e.Replacement + "))"
}

var wordOrSigns = regexp.MustCompile(`^(\w\w|[-+*/&|<>=!]{2})$`)

// setApart keeps a replacement for n from merging with the text beside it, as it would if return-x became returnx.
func (f *file) setApart(n *node, other string) string {
	if n.Start > 0 && other[0] != n.Text[0] && wordOrSigns.MatchString(f.text[n.Start-1:n.Start]+other[:1]) && f.text[n.Start-1] != '=' {
		other = " " + other
	}
	if last := other[len(other)-1:]; n.End < len(f.text) && word.MatchString(f.text[n.End:n.End+1]) && wordOrSigns.MatchString(last+"a") {
		other += " "
	}
	return other
}

// isStep reports whether n is a simple statement, or a part of the head of a loop or a decision.
func isStep(n *node) bool {
	if n.Parent.Is("if_statement", "while_statement", "do_statement", "for_statement", "switch_statement", "for_range_loop") &&
		slices.Contains([]string{"condition", "initializer", "update", "right"}, n.Role) {
		return true
	}
	return n.Is("expression_statement", "declaration", "return_statement", "throw_statement", "co_return_statement",
		"break_statement", "continue_statement", "goto_statement", "field_initializer")
}

func hasAnyCode(n *node, hasCode func(line int) bool) bool {
	first := n.Line
	// Compilers may count all of a constructor's initializers, or all of a loop's head, on one line.
	if n.Is("field_initializer") {
		first = n.Parent.Parent.Line
	} else if n.Parent.Is("for_statement") && n.Role != "body" {
		first = n.Parent.Line
	}
	for line := first; line <= n.EndLine(); line++ {
		if hasCode(line) {
			return true
		}
	}
	return false
}

// compileTime lists the kinds of node whose content is never evaluated while the program runs.
var compileTime = []string{
	"sizeof_expression", "alignof_expression", "offsetof_expression", "decltype", "noexcept", "type_descriptor",
	"template_argument_list", "template_parameter_list", "requires_clause", "requires_expression", "static_assert_declaration",
	"array_declarator", "parameter_list", "bitfield_clause", "enum_specifier", "type_definition", "alias_declaration",
	"subscript_designator", "subscript_range_designator", "attribute_specifier", "attribute_declaration", "alignas_qualifier",
	"gnu_asm_expression", "generic_expression", "concatenated_string", "user_defined_literal",
}

var (
	capitals = regexp.MustCompile(`^_*[A-Z][A-Z0-9_]+$`)
	// Assertions check the program rather than do its work, and many built-in functions take only constants.
	specialCall = regexp.MustCompile(`(?i)assert|^(va_|_mm|__builtin_|__atomic_|typeid$|noexcept$|(__)?typeof)`)
	testCase    = regexp.MustCompile(`^(TYPED_)?TEST(_[A-Z_]+)?$|^Test$|^[A-Z_]*TEST_CASE[A-Z_]*$|^SCENARIO$`)
)

// isOffLimits reports whether nothing in n may be mutated.
func (f *file) isOffLimits(n *node) bool {
	switch {
	case n.Is(compileTime...), f.isSkippedCall(n), n.Role == "value" && n.Parent.Is("case_statement"):
		return true
	case n.Role == "condition":
		return n.Parent.Is("preproc_if", "preproc_elif") || hasWord(n.Parent, "constexpr")
	case n.Is("declaration"):
		return hasWord(n, "static", "constexpr", "constinit", "thread_local", "__thread")
	case n.Is("init_declarator"):
		return f.cxx && f.declaresConstant(n)
	case n.Is("function_definition"):
		name := f.source(n.Field("declarator").Field("declarator"))
		return hasWord(n, "consteval") || n.Field("type") == nil && testCase.MatchString(name)
	case n.Is("compound_statement"):
		return f.followsTestCase(n)
	case n.Is("call_expression"):
		return specialCall.MatchString(n.Field("function").Text)
	case n.Is("argument_list") && n.Parent.Is("call_expression"):
		return !f.actsAsFunction(n.Parent.Field("function").Text, (*macro).shieldsArguments)
	}
	return false
}

// followsTestCase recognises the body of TEST_CASE("name"), which reads as a call and then a block.
func (f *file) followsTestCase(block *node) bool {
	before := previous(block)
	return before.Is("expression_statement") && before.Broken && testCase.MatchString(f.source(only(before).Field("function")))
}

// actsAsFunction reports whether a callee is a function, or a macro whose definitions all have a property that functions have.
// A macro that the project does not define is known only by its capitals.
func (f *file) actsAsFunction(callee string, property func(*macro) bool) bool {
	if f.macros[callee] == nil {
		return !capitals.MatchString(callee)
	}
	return f.macros.all(callee, property)
}

// mayBeMisread reports whether the compiler may group the operands in n otherwise than the parser did.
func (f *file) mayBeMisread(step *node) bool {
	for n := range step.All() {
		switch {
		case n.Is("identifier") && !f.macros.all(n.Text, (*macro).isOneOperand):
			return true
		case n.Is("cast_expression") && startsWithSign(n.Field("value")):
			// "(a) - b" is no cast if a is a variable.
			if _, variable := f.types[n.Field("type").Text]; variable {
				return true
			}
		case n.Is("binary_expression") && startsWithSign(n.Field("operator")) && n.Field("left").Is("parenthesized_expression"):
			name := only(n.Field("left"))
			if _, variable := f.types[f.source(name)]; name.Is("identifier") && !variable && !f.isConstant(name) {
				return true
			}
		}
	}
	return false
}

func startsWithSign(n *node) bool {
	return n.Text != "" && strings.ContainsRune("+-*&", rune(n.Text[0])) && n.Text != "&&"
}
