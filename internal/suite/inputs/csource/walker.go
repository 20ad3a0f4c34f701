package csource

import (
	"math"
	"slices"
	"strings"
)

// Bounds on the walk, far above what a program of a few hundred lines needs.
const (
	maxSteps      = 300_000
	maxConditions = 2_000
	maxCallDepth  = 8
)

// A walker goes once through a program from main, into the functions that it
// calls and down both ways of each branch, and keeps every variable as a term.
type walker struct {
	*formula
	steps int // left

	functions map[string]*function
	globals   scope
	frames    []*frame
	// reads counts the words of input that the program has taken so far.
	reads int
	// writes lists the variables in the order that they were assigned.
	writes []*variable

	// here is the condition under which the program reaches the present token.
	here term
	// left is the condition under which it jumped, for each reach of a jump.
	left [reaches]term

	// unrolling says that the next loop is followed past its first round.
	unrolling bool
	// muted says that branches go unrecorded.
	muted bool

	found []Condition
	seen  map[term]bool
}

type function struct {
	parameters [][]token
	body       []token
	running    bool
}

type frame struct {
	locals scope
	result term
}

type scope map[string]*variable

type variable struct {
	value    term
	declared declaredType
	// born is where it was declared: an assignment there needs no condition.
	born term
	// elements are those that an array was initialised with.
	elements []term
}

type declaredType uint8

const (
	otherType declaredType = iota
	integerType
	unsignedType // of 32 bits
	floatType
	streamType
)

func conditions(units [][]token) []Condition {
	w := &walker{
		formula: newFormula(), functions: map[string]*function{}, seen: map[term]bool{},
		globals: scope{"cin": {value: always, declared: streamType}},
		here:    always, left: [reaches]term{never, never, never, never},
	}
	trees := make([][]token, len(units))
	for i, unit := range units {
		tree, _ := nest(unit, 0)
		trees[i] = macroAsCode(tree)
	}
	// The second pass settles constants that are defined by those of a later file.
	for range 2 {
		w.steps = maxSteps
		for _, tree := range trees {
			w.declarations(tree)
		}
	}
	if main, ok := w.functions["main"]; ok {
		w.run(main, false)
		w.run(main, true)
	}
	return w.found
}

// run walks the program, and leaves the global variables as it found them.
func (w *walker) run(main *function, unrolling bool) {
	initial := w.globals
	w.globals = scope{}
	for name, v := range initial {
		w.globals[name] = new(*v)
	}
	w.steps, w.reads, w.here, w.unrolling = maxSteps, 0, always, unrolling
	w.inline(main, nil)
	w.globals = initial
}

// macroAsCode turns a #define into a variable or a function.
func macroAsCode(unit []token) []token {
	if !at(unit, 0).is("#") || len(unit) < 4 {
		return unit
	}
	if unit[3].is("=") {
		return unit[2:]
	}
	body := append([]token{{kind: identifier, text: "return"}}, unit[4:]...)
	return []token{unit[2], unit[3], {text: "{", inner: body}}
}

// declarations takes in the functions and variables of a file, namespace or class.
func (w *walker) declarations(tokens []token) {
	for len(tokens) > 0 {
		end := slices.IndexFunc(tokens, func(t token) bool { return t.is(";", "{", "=") })
		if !at(tokens, end).is("{") {
			tokens = w.simpleStatement(tokens)
			continue
		}
		head, body := tokens[:end], tokens[end].inner
		tokens = tokens[end+1:]
		if open := slices.IndexFunc(head, func(t token) bool { return t.is("(") }); open > 0 {
			if at(head, open-2).is("~") { // a destructor must not hide the constructor
				continue
			}
			body = append(initialisers(head[open+1:]), body...)
			w.functions[head[open-1].text] = &function{parameters: splitAtCommas(head[open].inner), body: body}
		} else if slices.ContainsFunc(head, func(t token) bool { return t.is("enum") }) {
			w.enumerate(body)
		} else {
			w.declarations(body)
		}
	}
}

// initialisers turns a constructor's ": x(1)" into "this->x = (1);".
func initialisers(afterParameters []token) (code []token) {
	_, list := cut(afterParameters, ":")
	for _, member := range splitAtCommas(list) {
		code = append(code, token{kind: identifier, text: "this"}, token{text: "->"}, at(member, 0), token{text: "="}, at(member, 1), token{text: ";"})
	}
	return code
}

func (w *walker) enumerate(body []token) {
	next := never
	for _, member := range splitAtCommas(body) {
		if _, value := cut(member, "="); value != nil {
			next = w.evaluate(value).value
		}
		w.declare(at(member, 0).text, otherType).value = next
		next = w.binary(opAdd, next, always)
	}
}

// typeOf returns what the words of a type say about its arithmetic.
func typeOf(words []token) declaredType {
	declared := otherType
	for _, word := range words {
		switch {
		case word.kind != identifier:
		case word.is("float", "double"):
			return floatType
		case strings.HasSuffix(word.text, "stream"):
			return streamType
		case declared == otherType && word.is("unsigned", "uint32_t"), declared == unsignedType && word.is("int"):
			declared = unsignedType
		case word.is("int", "long", "short", "char", "signed"), strings.HasSuffix(word.text, "_t"):
			declared = integerType
		}
	}
	return declared
}

func (w *walker) innermost() scope {
	if len(w.frames) == 0 {
		return w.globals
	}
	return w.frames[len(w.frames)-1].locals
}

func (w *walker) declare(name string, declared declaredType) *variable {
	v := &variable{declared: declared, born: w.here}
	w.innermost()[name] = v
	return v
}

// lookUp takes a name that was never declared as global.
func (w *walker) lookUp(name string) *variable {
	if v, ok := w.innermost()[name]; ok {
		return v
	}
	return w.global(name)
}

func (w *walker) global(name string) *variable {
	if _, ok := w.globals[name]; !ok {
		w.globals[name] = &variable{}
	}
	return w.globals[name]
}

func (w *walker) cast(t term, to declaredType) term {
	switch to {
	case integerType, floatType:
		return w.convert(t, to == floatType)
	case unsignedType:
		return w.binary(opBitAnd, t, w.constant(math.MaxUint32, false))
	}
	return t
}

func (w *walker) assign(v *variable, value term) {
	if v == nil {
		return
	}
	value = w.cast(value, v.declared)
	if v.value != unknown && v.born != w.here {
		value = w.choose(w.here, value, v.value)
	}
	v.value = value
	w.writes = append(w.writes, v)
}

func (w *walker) read(v *variable) {
	if v != nil {
		v.value = w.cast(w.input(w.reads), v.declared)
	}
	w.reads++
}

// branch records both ways of a decision that is made here.
func (w *walker) branch(decision term) {
	if _, fixed := w.valueOf(decision); fixed || decision == unknown || w.muted {
		return
	}
	for _, way := range [...]term{decision, w.not(decision)} {
		reached := w.and(w.here, way)
		if w.seen[reached] || len(w.seen) >= maxConditions {
			continue
		}
		w.seen[reached] = true
		if condition, ok := w.extract(reached); ok {
			w.found = append(w.found, condition)
		}
	}
}

// step reports whether the walk may go on.
func (w *walker) step() bool {
	w.steps--
	return w.steps > 0
}
