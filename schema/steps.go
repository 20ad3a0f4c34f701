package schema

import (
	"reflect"
	"slices"
	"strings"

	"covpipe/internal/pipeline/spec"
	"covpipe/stage"
)

// maxStages is far above any real pipeline, which lists a stage once at most.
const maxStages = 100

// entry is an item of the list of stages, before its options are decoded.
type entry struct {
	// stage is nil if the item names none that is known.
	stage   *stage.Stage
	at      place
	options *node
	// overrides holds the --set arguments that changed the options.
	overrides []string
	// incomplete is set once a problem is reported that may have cost the entry an option.
	incomplete bool
}

func (l *loader) stageNamed(name string) *stage.Stage {
	for _, s := range l.known {
		if s.Name == name {
			return s
		}
	}
	return nil
}

func (l *loader) entries(list *node) (entries []*entry) {
	switch {
	case list.kind == nullNode, list.kind == listNode && len(list.items) == 0:
		l.add(list.at, "`stages` is empty; list the stages under it, each after `- `; `covpipe stages` shows them all")
		return []*entry{{}}
	case list.kind == scalarNode && strings.HasPrefix(list.text, "-"):
		l.add(list.at, "put a space after the dash of each stage")
		return []*entry{{}}
	case len(list.pairs) > 1:
		l.add(list.at, "`stages` takes a list, not a mapping; start each stage with `- `")
		return []*entry{{}}
	}
	for _, item := range list.asList() {
		switch {
		case item.kind == scalarNode:
			entries = append(entries, l.entry(pair{item.text, item.at, &node{}}))
		case len(item.pairs) > 0:
			entries = append(entries, l.mappingEntries(item)...)
		case item.kind == brokenNode:
			entries = append(entries, &entry{})
		default:
			l.add(item.at, "expected a stage's name here, alone or with its options; add one, or remove this item")
			entries = append(entries, &entry{})
		}
		if len(entries) > maxStages {
			l.add(item.at, "the list passes the limit of %d stages here; list each stage once", maxStages)
			return []*entry{{}}
		}
	}
	return entries
}

// entry goes on with the stage that a misspelt name stands for, to check the rest.
func (l *loader) entry(p pair) *entry {
	e := &entry{stage: l.stageNamed(p.key), at: p.at, options: p.value}
	if e.stage == nil {
		l.add(p.at, "%s", l.unknownStage(p.key))
		if names := l.stageNames(); nameBeforeValue(p.key, names) == "" {
			e.stage = l.stageNamed(closest(p.key, names))
		}
	}
	if e.options.kind == nullNode {
		e.options = &node{kind: mappingNode, at: p.at}
	}
	return e
}

// mappingEntries reads an item that should have one key. Further keys are
// options that lack their indentation, or stages that lack their dash.
func (l *loader) mappingEntries(item *node) []*entry {
	first := max(slices.IndexFunc(item.pairs, func(p pair) bool { return l.stageNamed(p.key) != nil }), 0)
	entries := []*entry{l.entry(item.pairs[first])}
	for i, p := range item.pairs {
		switch last := entries[len(entries)-1]; {
		case i == first:
		case l.stageNamed(p.key) != nil:
			l.add(p.at, "%s shares an item with the stage before it; start it with its own `- `", code(p.key))
			entries = append(entries, l.entry(p))
		case last.stage != nil:
			l.strayOption(last, p)
		}
	}
	return entries
}

func (l *loader) strayOption(e *entry, p pair) {
	e.incomplete = true
	options := stageOptions(e.stage)
	if _, found := options.find(p.key); found {
		l.add(p.at, "%s lines up with the stage's name; indent it further, under %s", code(p.key), code(e.stage.Name+":"))
	} else {
		l.add(p.at, "%s: %s", e.stage.Name, l.unknownOption(p.key, options, e.stage.Name))
	}
}

// steps decodes and checks the entries, each alone and then in their order.
func (l *loader) steps(entries []*entry) []spec.Step {
	var steps []spec.Step
	for _, e := range entries {
		if e.stage != nil {
			steps = append(steps, l.step(e))
		}
	}
	// An unknown stage might make whatever the later ones lack.
	unknown := slices.IndexFunc(entries, func(e *entry) bool { return e.stage == nil })
	for _, p := range spec.CheckOrder(steps, l.known) {
		if unknown < 0 || p.Step < unknown {
			l.add(entries[p.Step].at, "%s%s", p.Message, entries[p.Step].note())
		}
	}
	return steps
}

func (l *loader) step(e *entry) spec.Step {
	options := e.stage.Defaults()
	d := l.newDecoder(e.stage.Name, e.at)
	d.note = e.note()
	d.decode(e.options, reflect.ValueOf(options).Elem(), "", nil)
	if !e.incomplete {
		d.check(reflect.ValueOf(options))
	}
	return spec.Step{Stage: e.stage, Options: options}
}

func (e *entry) note() string {
	if len(e.overrides) == 0 {
		return ""
	}
	return " (with " + shorten(strings.Join(e.overrides, " "), 2*excerptReach) + ")"
}
