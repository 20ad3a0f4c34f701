package csource

import "slices"

// call returns the result of a function of the program or of the standard library.
func (w *walker) call(name string, arguments []operand) term {
	if f, ok := w.functions[name]; ok {
		return w.inline(f, arguments)
	}
	var first, second term
	if len(arguments) > 0 {
		first = arguments[0].value
	}
	if len(arguments) > 1 {
		second = arguments[1].value
	}
	switch name {
	case "scanf", "scanf_s":
		return w.scan(arguments, 1)
	case "fscanf":
		return w.scan(arguments, 2)
	case "sscanf":
		if first != unknown && len(arguments) == 3 { // converts a word that is already read
			w.assign(arguments[2].variable, first)
			return always
		}
		return w.scan(arguments, 2)
	case "exit", "_exit", "abort":
		w.jump(outOfProgram)
	case "atoi", "atol", "atoll", "strtol", "strtoll", "strtoul", "stoi", "stol", "stoll", "int", "long":
		return w.convert(first, false)
	case "atof", "strtod", "stod", "stof", "double", "float":
		return w.convert(first, true)
	case "string":
		return first
	case "strcmp":
		return w.binary(opSubtract, first, second)
	case "abs", "labs", "llabs", "fabs":
		return w.unary(opAbs, first)
	case "sqrt":
		return w.unary(opSqrt, first)
	case "floor":
		return w.unary(opFloor, first)
	case "ceil":
		return w.negate("-", w.unary(opFloor, w.negate("-", first)))
	case "round", "lround":
		return w.unary(opFloor, w.binary(opAdd, first, w.constant(0.5, true)))
	case "pow":
		return w.power(first, second)
	case "min", "fmin":
		return w.extreme("<", arguments)
	case "max", "fmax":
		return w.extreme(">", arguments)
	case "swap":
		if len(arguments) == 2 {
			w.assign(arguments[0].variable, second)
			w.assign(arguments[1].variable, first)
		}
	}
	return unknown
}

// power knows the small whole exponents.
func (w *walker) power(base, exponent term) term {
	times, fixed := w.valueOf(exponent)
	if !fixed || !slices.Contains([]float64{2, 3, 4}, times) {
		return unknown
	}
	product := w.convert(base, true)
	for range int(times) - 1 {
		product = w.binary(opMultiply, product, base)
	}
	return product
}

func (w *walker) extreme(beats string, arguments []operand) (best term) {
	for i, argument := range arguments {
		if i == 0 {
			best = argument.value
		}
		best = w.choose(w.apply(beats, argument.value, best), argument.value, best)
	}
	return best
}

// scan reads a word into each argument after the first few, and always succeeds.
func (w *walker) scan(arguments []operand, skip int) term {
	targets := arguments[min(skip, len(arguments)):]
	for _, target := range targets {
		w.read(target.variable)
	}
	return w.constant(float64(len(targets)), false)
}

func (w *walker) inline(f *function, arguments []operand) term {
	if f.running || len(w.frames) >= maxCallDepth {
		return unknown
	}
	callee := &frame{locals: scope{}}
	w.frames, f.running = append(w.frames, callee), true
	for i, parameter := range f.parameters {
		if i >= len(arguments) {
			break
		}
		name := nameOf(parameter)
		byReference := parameter.Field("declarator").Is("pointer_declarator", "reference_declarator", "array_declarator")
		if byReference && arguments[i].variable != nil {
			callee.locals[name] = arguments[i].variable
		} else {
			w.assign(w.declare(name, typeOf(parameter.Field("type"))), arguments[i].value)
		}
	}
	for _, member := range f.initialisers {
		parts := member.Operands()
		w.assign(w.global(nameOf(at(parts, 0))), w.evaluate(last(last(parts).Operands())).value)
	}
	w.enclose(outOfFunction, func() { w.statement(f.body) })
	w.frames, f.running = w.frames[:len(w.frames)-1], false
	return callee.result
}
