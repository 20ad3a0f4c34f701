package csource

import (
	"math"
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

	// here is the condition under which the program reaches the present node.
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

type frame struct {
	locals scope
	result term
}

type scope map[string]*variable

type variable struct {
	value    term
	declared declaredType
	// born is the condition under which it was declared. An assignment under the same one simply replaces its value.
	born term
	// elements are those that an array was initialised with.
	elements []term
}

func conditions(units []unit) []Condition {
	w := &walker{
		formula: newFormula(), functions: map[string]*function{}, seen: map[term]bool{},
		globals: scope{"cin": {value: always, declared: streamType}},
		here:    always, left: [reaches]term{never, never, never, never},
	}
	// The second pass settles constants that are defined by those of a later file.
	for range 2 {
		w.steps = maxSteps
		for _, u := range units {
			w.define(u)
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
