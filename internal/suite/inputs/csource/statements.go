package csource

import "slices"

// A reach is how far a jump goes.
type reach int

const (
	outOfSwitch reach = iota // break
	outOfLoop                // continue
	outOfFunction
	outOfProgram
	reaches
)

func (w *walker) jump(r reach) {
	w.left[r] = w.or(w.left[r], w.here)
	w.here = never
}

// noJump is the reach of a construct at whose end no jump lands.
const noJump reach = -1

// enclose walks a construct at whose end the jumps of up to the given reach
// land. The program gets past it unless it took a longer one.
func (w *walker) enclose(landing reach, walk func()) {
	before, outer := w.here, w.left
	w.left = [reaches]term{never, never, never, never}
	walk()
	w.here = before
	for r := landing + 1; r < reaches; r++ {
		w.here = w.and(w.here, w.not(w.left[r]))
		outer[r] = w.or(outer[r], w.left[r])
	}
	w.left = outer
}

func (w *walker) block(tokens []token) {
	for len(tokens) > 0 {
		tokens = w.statement(tokens)
	}
}

// statement walks the first statement, and returns the tokens after it.
func (w *walker) statement(tokens []token) (rest []token) {
	if len(tokens) == 0 || !w.step() {
		return nil
	}
	head, next := tokens[0], at(tokens, 1)
	switch {
	case head.is("{"):
		w.block(head.inner)
		return tokens[1:]
	case head.is("try"):
		return tokens[1:]
	case head.is("catch") && len(tokens) > 2:
		return tokens[3:]
	case head.is("if") && next.is("("):
		return w.ifElse(next.inner, tokens[2:])
	case head.is("switch") && at(tokens, 2).is("{"):
		w.switchCases(next.inner, tokens[2].inner)
		return tokens[3:]
	case head.is("while") && next.is("("):
		return w.loop(next.inner, nil, tokens[2:])
	case head.is("for") && next.is("("):
		condition, advance := cut(w.simpleStatement(next.inner), ";")
		return w.loop(condition, advance, tokens[2:])
	case head.is("do"):
		return w.loop(nil, nil, tokens[1:])
	}
	return w.simpleStatement(tokens)
}

func (w *walker) ifElse(condition, tokens []token) (rest []token) {
	decision := w.evaluate(condition).value
	w.branch(decision)
	before := w.here
	w.enclose(noJump, func() {
		w.here = w.and(before, decision)
		rest = w.statement(tokens)
		if at(rest, 0).is("else") {
			w.here = w.and(before, w.not(decision))
			rest = w.statement(rest[1:])
		}
	})
	return rest
}

func (w *walker) switchCases(subject, body []token) {
	value := w.evaluate(subject).value
	before, matched := w.here, never
	w.enclose(outOfSwitch, func() {
		w.here = never
		for len(body) > 0 && w.step() {
			if !body[0].is("case", "default") {
				body = w.statement(body)
				continue
			}
			var label []token
			label, body = cut(body, ":")
			fallingThrough, matches := w.here, w.not(matched)
			if label[0].is("case") {
				matches = w.binary(opEqual, value, w.evaluate(label[1:]).value)
				matched = w.or(matched, matches)
			}
			w.here = before
			w.branch(matches)
			w.here = w.or(fallingThrough, w.and(before, matches))
		}
	})
}

// simpleStatement walks a jump, a declaration or an expression, up to its semicolon.
func (w *walker) simpleStatement(tokens []token) (rest []token) {
	tokens, rest = cut(tokens, ";")
	switch head := at(tokens, 0); {
	case head.is("break"):
		w.jump(outOfSwitch)
	case head.is("continue"):
		w.jump(outOfLoop)
	case head.is("throw"):
		w.jump(outOfProgram)
	case head.is("return") && len(w.frames) > 0:
		w.returnValue(w.evaluate(tokens[1:]).value)
	case isDeclaration(tokens):
		typeName := tokens[:declaredName(tokens)]
		for _, declarator := range splitAtCommas(tokens) {
			w.declarator(declarator, typeName)
		}
	default:
		w.evaluate(tokens)
	}
	return rest
}

func (w *walker) returnValue(value term) {
	f := w.frames[len(w.frames)-1]
	if f.result == unknown {
		f.result = value
	} else {
		f.result = w.choose(w.here, value, f.result)
	}
	w.jump(outOfFunction)
}

// declaredName is the place of the last word of "const char *name = ...", or -1.
func declaredName(tokens []token) int {
	end := slices.IndexFunc(tokens, func(t token) bool { return t.kind != identifier && !t.is("*", "&") })
	if end < 0 {
		end = len(tokens)
	}
	if at(tokens, end-1).kind != identifier {
		return -1
	}
	return end - 1
}

func isDeclaration(tokens []token) bool {
	return at(tokens, 0).kind == identifier && declaredName(tokens) > 0
}

func (w *walker) declarator(tokens, typeName []token) {
	name := declaredName(tokens)
	if name < 0 {
		return
	}
	_, initial := cut(tokens, "=")
	last := tokens[len(tokens)-1]
	if constructor, ok := w.functions[typeName[len(typeName)-1].text]; ok && initial == nil {
		w.inline(constructor, w.arguments(last.inner))
		return
	}
	if initial == nil && last.is("{") {
		initial = []token{last}
	}
	declared := typeOf(typeName)
	var values []term
	if at(initial, 0).is("{") {
		for _, element := range w.arguments(initial[0].inner) {
			values = append(values, element.value)
		}
	} else {
		values = []term{w.evaluate(initial).value}
	}
	v := w.declare(tokens[name].text, declared)
	switch {
	case declared == streamType:
		v.value = always
	case len(values) == 1:
		w.assign(v, values[0])
	default:
		v.elements = values
	}
}
