package schema

import (
	"reflect"
	"slices"
	"strings"

	"covpipe/stage"
)

// override applies one --set argument to every entry of the stage that it names.
func (l *loader) override(entries []*entry, s *source, argument string) {
	target, value, hasValue := strings.Cut(argument, "=")
	name, path, _ := strings.Cut(strings.TrimSpace(target), ".")
	if !hasValue || path == "" {
		l.add(s.start(), "write it as stage.option=value, such as `greedy-reduce.k=5`")
		return
	}
	named := l.stageNamed(name)
	if named == nil {
		l.add(s.start(), "%s", l.unknownStage(name))
		return
	}
	if !slices.ContainsFunc(entries, func(e *entry) bool { return e.stage == named || e.stage == nil }) {
		l.add(s.start(), "the pipeline has no %s stage; add it to the file, or leave this out", code(name))
		return
	}
	s.text = value
	for _, e := range entries {
		if e.stage == named {
			c := change{loader: l, stage: named, value: l.overrideValue(s)}
			var applied bool
			e.options, applied = c.apply(e.options, defaultsOf(named).Type(), path)
			e.incomplete = e.incomplete || !applied
			e.overrides = append(e.overrides, s.name)
		}
	}
}

func (l *loader) overrideValue(s *source) *node {
	value := l.parse(s)
	if value != nil && value.kind == nullNode && value.text == "" && strings.TrimSpace(s.text) != "" {
		l.add(s.start(), "YAML reads %s as no value; put it in quotes: %s", code(s.text), s.quoted(s.text))
		value = nil
	}
	if value == nil {
		return &node{kind: brokenNode, at: s.start()}
	}
	return value
}

// change puts a value at a path within a stage's options. A null value removes what is there.
type change struct {
	*loader
	stage *stage.Stage
	value *node
}

// apply changes holder, which is of type t and is nil if the file leaves it out,
// and returns what takes its place. It reports a path that leads nowhere.
func (c change) apply(holder *node, t reflect.Type, path string) (changed *node, applied bool) {
	switch t = pointee(t); shapeOf(t) {
	case mapShape:
		return c.put(holder, path, c.value), true
	case structShape:
		return c.applyToStruct(holder, optionsOf(t), path)
	case listShape:
		c.add(c.value.at, "a list is set as a whole; leave out %s and write the value like `[a, b]`", code("."+path))
	default:
		c.add(c.value.at, "this option is one value, with no parts; leave out %s", code("."+path))
	}
	return holder, false
}

func (c change) applyToStruct(holder *node, options optionList, path string) (changed *node, applied bool) {
	name, rest, nested := strings.Cut(path, ".")
	if list, _, indexed := strings.Cut(name, "["); indexed {
		c.add(c.value.at, "a list is set as a whole; write it like %s", code(list+"=[a, b]"))
		return holder, false
	}
	o, found := options.find(name)
	if !found {
		c.add(c.value.at, "%s", c.unknownOption(name, options, c.stage.Name))
		return holder, false
	}
	var inner *node
	if holder != nil {
		holder = expandShorthand(holder, options)
		inner = holder.get(name)
	}
	if !nested {
		return c.put(holder, name, c.value), true
	}
	inner, applied = c.apply(inner, o.typ, rest)
	if inner == nil || !applied {
		return holder, applied
	}
	return c.put(holder, name, inner), true
}

// put sets a key. A holder that is no mapping stays none, for the decoder to report.
func (c change) put(holder *node, key string, value *node) *node {
	switch absent := holder == nil || holder.kind == nullNode; {
	case value.kind == nullNode && absent:
	case value.kind == nullNode:
		holder.remove(key)
	case absent:
		return &node{kind: mappingNode, at: c.value.at, pairs: []pair{{key, value.at, value}}}
	default:
		holder.set(key, value)
	}
	return holder
}
