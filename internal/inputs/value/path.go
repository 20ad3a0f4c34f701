package value

import "slices"

// Path leads from an input to one of its parts, by the index of an item at each level.
type Path []int

// Part is a value within an input.
type Part struct {
	Value
	Path Path
}

// At returns the part at a path, or false if this input has none there.
func (v Value) At(p Path) (Value, bool) {
	for _, i := range p {
		if i >= len(v.Items) {
			return Value{}, false
		}
		v = v.Items[i]
	}
	return v, true
}

// With returns a copy of v that has another part at a path.
func (v Value) With(p Path, part Value) Value {
	if len(p) == 0 {
		return part
	}
	v.Items = slices.Clone(v.Items)
	v.Items[p[0]] = v.Items[p[0]].With(p[1:], part)
	return v
}

// Parts lists all that an input holds: the scalars, and the strings, lists and arrays.
func (v Value) Parts() []Part { return v.appendParts(nil, nil) }

func (v Value) appendParts(parts []Part, p Path) []Part {
	for i, item := range v.Items {
		at := append(slices.Clip(p), i)
		parts = item.appendParts(append(parts, Part{item, at}), at)
	}
	return parts
}

// Variables lists the parts whose Number can vary.
func (v Value) Variables() []Part {
	return slices.DeleteFunc(v.Parts(), func(p Part) bool { return p.Min == p.Max && p.Low == p.High })
}
