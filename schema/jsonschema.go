package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strconv"

	"github.com/invopop/jsonschema"

	"covpipe/stage"
)

// JSONSchema describes pipeline files to editors. It admits the usual spelling
// of each value; Load also reads quoted numbers and other letter cases, and
// knows the rules that span options or stages.
func JSONSchema(known []*stage.Stage) ([]byte, error) {
	b := schemaBuilder{known: known, definitions: jsonschema.Definitions{}, names: map[reflect.Type]string{}}
	root := b.object(reflect.ValueOf(defaultHeader()).Elem())
	root.Version, root.Title, root.Definitions = jsonschema.Version, "covpipe pipeline", b.definitions
	compact, err := json.Marshal(root)
	if err := errors.Join(b.err, err); err != nil {
		return nil, err
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, append(compact, '\n'), "", "  "); err != nil {
		return nil, err
	}
	return indented.Bytes(), nil
}

// schemaBuilder replaces jsonschema.Reflector, which knows neither validate tags nor defaults.
type schemaBuilder struct {
	known       []*stage.Stage
	definitions jsonschema.Definitions
	// names holds the key in definitions of each nested struct.
	names map[reflect.Type]string
	err   error
}

func (b *schemaBuilder) object(defaults reflect.Value) *jsonschema.Schema {
	object := closedObject()
	for _, o := range optionsOf(defaults.Type()) {
		property := b.value(o.name, o.typ, o.rules)
		property.Description = o.doc
		if value := defaultOf(defaults.FieldByIndex(o.index)); value != nil {
			b.err = errors.Join(b.err, value.Decode(&property.Default))
		} else if o.rules.has("required") {
			object.Required = append(object.Required, o.name)
		}
		object.Properties.Set(o.name, property)
	}
	return object
}

func (b *schemaBuilder) value(name string, t reflect.Type, r rules) *jsonschema.Schema {
	if t == reflect.TypeFor[*node]() {
		return oneOrMany(b.define("stage", b.entry()), rules{"min=1"})
	}
	switch t = pointee(t); shapeOf(t) {
	case structShape:
		return b.nested(name, t)
	case listShape:
		return oneOrMany(b.value(name, t.Elem(), r.ofItems()), r)
	case mapShape:
		return &jsonschema.Schema{Type: "object", AdditionalProperties: b.value(name, t.Elem(), r.ofItems())}
	case boolShape:
		return &jsonschema.Schema{Type: "boolean"}
	case wholeShape:
		return number("integer", t, r)
	case numberShape:
		return number("number", t, r)
	case parsedShape:
		return ofTypes("string", "number")
	default:
		return textSchema(r)
	}
}

// nested refers to a struct's definition, which is named after the first option of that type.
func (b *schemaBuilder) nested(name string, t reflect.Type) *jsonschema.Schema {
	if defined, found := b.names[t]; found {
		return reference(defined)
	}
	for b.definitions[name] != nil {
		name += "_"
	}
	// The name is taken first, for a struct that holds its own type.
	b.names[t], b.definitions[name] = name, jsonschema.TrueSchema
	return b.define(name, b.options(reflect.Zero(t)))
}

// options describes a struct, or the scalar that may stand for it.
func (b *schemaBuilder) options(defaults reflect.Value) *jsonschema.Schema {
	object := b.object(defaults)
	o, found := optionsOf(defaults.Type()).shorthand()
	if !found {
		return object
	}
	if shapeOf(o.typ) == listShape {
		o.typ, o.rules = o.typ.Elem(), o.rules.ofItems()
	}
	return anyOf(b.value(o.name, o.typ, o.rules), object)
}

func (b *schemaBuilder) entry() *jsonschema.Schema {
	bare, withOptions := &jsonschema.Schema{Type: "string"}, closedObject()
	withOptions.MinProperties, withOptions.MaxProperties = new(uint64(1)), new(uint64(1))
	for _, s := range b.known {
		options := b.options(defaultsOf(s))
		if len(options.Required) == 0 {
			bare.Enum = append(bare.Enum, s.Name)
			options = anyOf(options, &jsonschema.Schema{Type: "null"})
		}
		options.Description = s.Summary
		withOptions.Properties.Set(s.Name, options)
	}
	return anyOf(bare, withOptions)
}

func (b *schemaBuilder) define(name string, s *jsonschema.Schema) *jsonschema.Schema {
	b.definitions[name] = s
	return reference(name)
}

func reference(name string) *jsonschema.Schema { return &jsonschema.Schema{Ref: "#/$defs/" + name} }

func anyOf(forms ...*jsonschema.Schema) *jsonschema.Schema { return &jsonschema.Schema{AnyOf: forms} }

func ofTypes(types ...string) *jsonschema.Schema {
	return &jsonschema.Schema{Extras: map[string]any{"type": types}}
}

func closedObject() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "object", Properties: jsonschema.NewProperties(), AdditionalProperties: jsonschema.FalseSchema}
}

func oneOrMany(item *jsonschema.Schema, r rules) *jsonschema.Schema {
	return anyOf(&jsonschema.Schema{Type: "array", Items: item, MinItems: length(r, "min"), MaxItems: length(r, "max")}, item)
}

func textSchema(r rules) *jsonschema.Schema {
	if choices := r.choices(); len(choices) > 0 {
		s := &jsonschema.Schema{Type: "string"}
		for _, choice := range choices {
			s.Enum = append(s.Enum, choice)
		}
		return s
	}
	s := ofTypes("string", "number", "boolean")
	s.MinLength, s.MaxLength = length(r, "min"), length(r, "max")
	return s
}

func number(kind string, t reflect.Type, r rules) *jsonschema.Schema {
	bound := func(rule string) json.Number {
		parameter, _ := r.find(rule)
		return json.Number(parameter)
	}
	s := &jsonschema.Schema{Type: kind, Minimum: bound("min"), ExclusiveMinimum: bound("gt"), Maximum: bound("max")}
	if s.Minimum == "" && reflect.Zero(t).CanUint() {
		s.Minimum = "0"
	}
	return s
}

func length(r rules, rule string) *uint64 {
	parameter, _ := r.find(rule)
	if n, err := strconv.ParseUint(parameter, 10, 64); err == nil {
		return &n
	}
	return nil
}
