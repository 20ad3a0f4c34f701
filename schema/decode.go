package schema

import (
	"fmt"
	"reflect"
	"strings"
)

// decoder fills one options struct, and remembers where each value came from.
// Its paths are spelled as the validator spells them: values[1].min, env[NAME].
type decoder struct {
	*loader
	// stage is empty for the top level of the file.
	stage string
	// note follows a message about the file whose cause may be an override.
	note   string
	places map[string]place
	// failed holds the paths that have a reported problem, so that each gets only one.
	failed map[string]bool
}

func (l *loader) newDecoder(stage string, at place) *decoder {
	return &decoder{loader: l, stage: stage, places: map[string]place{"": at}, failed: map[string]bool{}}
}

// fail reports a problem with the value at path.
func (d *decoder) fail(at place, path, format string, args ...any) {
	d.failed[path] = true
	d.report(at, path, fmt.Sprintf(format, args...))
}

func (d *decoder) report(at place, path, message string) {
	if subject := joinPath(d.stage, path); subject != "" {
		message = shorten(subject, 2*excerptReach) + ": " + message
	}
	d.add(at, "%s", message)
}

func (d *decoder) decode(n *node, v reflect.Value, path string, r rules) {
	if path != "" {
		d.places[path] = n.at
	}
	switch {
	case n.kind == brokenNode:
		d.failed[path] = true
		return
	case v.Type() == reflect.TypeFor[*node]():
		v.Set(reflect.ValueOf(n))
		return
	case n.kind == nullNode:
		d.fail(n.at, path, "%s", noValue(n, v.Type()))
		return
	case v.Kind() == reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		v = v.Elem()
	}
	switch shapeOf(v.Type()) {
	case structShape:
		d.decodeStruct(n, v, path)
	case listShape:
		d.decodeList(n, v, path, r)
	case mapShape:
		d.decodeMap(n, v, path, r)
	default:
		d.decodeScalar(n, v, path, r)
	}
}

func noValue(n *node, t reflect.Type) string {
	if shapeOf(t) == listShape {
		t = t.Elem()
	}
	switch isText := shapeOf(t) == textShape; {
	case isText && n.text != "":
		return fmt.Sprintf("YAML reads %s as no value; remove it, or put it in quotes if it is text", code(n.text))
	case isText:
		return "has no value; give it one (in quotes if it is empty or starts with `#`), or remove it"
	default:
		return "has no value; give it one, or remove it"
	}
}

func (d *decoder) decodeScalar(n *node, v reflect.Value, path string, r rules) {
	switch {
	case n.kind != scalarNode && shapeOf(v.Type()) == textShape:
		d.fail(n.at, path, "takes one value, not %s; if this is text, put it in quotes", n)
	case n.kind != scalarNode:
		d.fail(n.at, path, "takes one value, not %s", n)
	default:
		if err := setScalar(v, n.text, r); err != nil {
			d.fail(n.at, path, "%s", shorten(err.Error(), 5*excerptReach))
		}
	}
}

func (d *decoder) decodeList(n *node, v reflect.Value, path string, r rules) {
	items := n.asList()
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		d.decode(item, v.Index(i), fmt.Sprintf("%s[%d]", path, i), r.ofItems())
	}
}

func (d *decoder) decodeMap(n *node, v reflect.Value, path string, r rules) {
	if n.kind != mappingNode {
		d.fail(n.at, path, "takes names with values, not %s; write it like `{NAME: value}`", n)
		return
	}
	v.Set(reflect.MakeMap(v.Type()))
	for _, p := range n.pairs {
		itemPath := path + "[" + p.key + "]"
		if p.value.kind == nullNode && strings.ContainsAny(p.key, ":=") {
			d.fail(p.at, itemPath, "write `NAME: value`, with a colon and a space")
			continue
		}
		value := reflect.New(v.Type().Elem()).Elem()
		d.decode(p.value, value, itemPath, r.ofItems())
		v.SetMapIndex(reflect.ValueOf(p.key).Convert(v.Type().Key()), value)
	}
}

func (d *decoder) decodeStruct(n *node, v reflect.Value, path string) {
	options := optionsOf(v.Type())
	n = expandShorthand(n, options)
	if n.kind != mappingNode {
		d.fail(n.at, path, "%s", notOptions(n, options))
		return
	}
	for _, p := range n.pairs {
		if o, found := options.find(p.key); found {
			d.decode(p.value, v.FieldByIndex(o.index), joinPath(path, o.name), o.rules)
			continue
		}
		d.report(p.at, path, d.unknownOption(p.key, options, d.stage))
		// The option that was meant is not missing as well.
		d.failed[joinPath(path, intendedName(p.key, options.names()))] = true
	}
}

// expandShorthand writes out a scalar that stands for a struct. Other nodes stay as they are.
func expandShorthand(n *node, options optionList) *node {
	if o, found := options.shorthand(); found && n.kind == scalarNode {
		return &node{kind: mappingNode, at: n.at, pairs: []pair{{o.name, n.at, n}}}
	}
	return n
}

func notOptions(n *node, options optionList) string {
	if len(options) == 0 {
		return "takes no options; remove " + n.String()
	}
	if name := nameBeforeValue(n.text, options.names()); name != "" {
		return colonHint(name)
	}
	if n.kind == listNode && len(n.items) > 0 && n.items[0].kind == mappingNode {
		return "takes options, not a list; remove the dashes before them"
	}
	return fmt.Sprintf("takes options written `name: value`, not %s; it has %s", n, codes(options.names(), "and"))
}
