package schema

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"gopkg.in/yaml.v3"

	"covpipe/internal/pipeline/spec"
	"covpipe/internal/text"
	"covpipe/stage"
)

// optionDoc is an option as the reference shows it. Its fields are Markdown.
type optionDoc struct {
	path, kind, doc string
	// byDefault is the default, "required", or empty.
	byDefault string
}

// optionDocs describes a struct's options, each followed by those nested in it.
// enclosing holds the structs on the way here, so that a recursive one is described once.
func optionDocs(defaults reflect.Value, prefix string, enclosing []reflect.Type) ([]optionDoc, error) {
	var docs []optionDoc
	enclosing = append(enclosing, defaults.Type())
	for _, o := range optionsOf(defaults.Type()) {
		if o.typ == reflect.TypeFor[*node]() {
			docs = append(docs, optionDoc{o.name, "list", o.doc, "required"})
			continue
		}
		value := defaults.FieldByIndex(o.index)
		byDefault, err := defaultText(o, value)
		if err != nil {
			return nil, err
		}
		doc := optionDoc{joinPath(prefix, o.name), kindOf(o.typ, o.rules), o.doc, byDefault}
		inner, innerPath := nestedIn(value, doc.path)
		var nested []optionDoc
		if inner.IsValid() && slices.Contains(enclosing, inner.Type()) {
			doc.kind = "mapping like " + code(cmp.Or(prefix, "this"))
		} else if inner.IsValid() {
			nested, err = optionDocs(inner, innerPath, enclosing)
			if err != nil {
				return nil, err
			}
		}
		docs = append(append(docs, doc), nested...)
	}
	return docs, nil
}

// nestedIn returns the struct that an option holds, alone or as the items of a list, if it holds one.
func nestedIn(v reflect.Value, path string) (reflect.Value, string) {
	switch t := pointee(v.Type()); {
	case shapeOf(t) == listShape:
		return nestedIn(reflect.Zero(t.Elem()), path+"[]")
	case shapeOf(t) != structShape:
		return reflect.Value{}, ""
	case v.IsZero():
		return reflect.Zero(t), path
	default:
		return reflect.Indirect(v), path
	}
}

func defaultText(o option, v reflect.Value) (string, error) {
	value := defaultOf(v)
	switch {
	case value != nil:
		spelled, err := yaml.Marshal(value)
		return "`" + text.Squeeze(string(spelled)) + "`", err
	case o.rules.has("required"):
		return "required", nil
	default:
		return "", nil
	}
}

func kindOf(t reflect.Type, r rules) string {
	switch t = pointee(t); shapeOf(t) {
	case boolShape:
		return "boolean"
	case wholeShape:
		if least, _ := r.find("min"); least != "" && slices.Contains(r, "max="+least) {
			return code(least)
		}
		return "integer" + boundsOf(r)
	case numberShape:
		return "number" + boundsOf(r)
	case listShape:
		if shapeOf(t.Elem()) == structShape {
			return "list of mappings"
		}
		return "list of " + kindOf(t.Elem(), r.ofItems())
	case mapShape:
		return "mapping of names to " + kindOf(t.Elem(), r.ofItems())
	case structShape:
		if o, found := optionsOf(t).shorthand(); found {
			return "mapping (or its " + code(o.name) + " alone)"
		}
		return "mapping"
	}
	switch {
	case t == reflect.TypeFor[stage.Duration]():
		return "time"
	case t == reflect.TypeFor[stage.Size]():
		return "size"
	case len(r.choices()) > 0:
		return codes(r.choices(), "or")
	default:
		return "text"
	}
}

func boundsOf(r rules) string {
	var bounds strings.Builder
	for _, rule := range []string{"min", "gt", "max"} {
		if bound, found := r.find(rule); found {
			if n, err := strconv.ParseInt(bound, 10, 64); err == nil {
				bound = humanize.Comma(n)
			}
			bounds.WriteString(", " + comparisons[rule] + " " + bound)
		}
	}
	return bounds.String()
}

// portsOf names what a stage with its default options reads and makes.
func portsOf(s *stage.Stage) (reads, makes string) {
	ports, _ := spec.Step{Stage: s, Options: s.Defaults()}.Bind()
	var needs []string
	for _, need := range ports.Needs {
		if need.Optional {
			need.Kind += " (optional)"
		}
		needs = append(needs, need.Kind)
	}
	return cmp.Or(strings.Join(needs, ", "), "none"), cmp.Or(strings.Join(ports.Makes, ", "), "none")
}
