package schema

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"covpipe/internal/lists"
	"covpipe/internal/pipeline/spec"
	"covpipe/stage"
)

// option is a field of an options struct, as its tags describe it.
type option struct {
	name, doc string
	rules     rules
	shorthand bool
	typ       reflect.Type
	index     []int
}

// optionList holds the options of one struct, in their order.
type optionList []option

func optionsOf(t reflect.Type) (options optionList) {
	for _, field := range reflect.VisibleFields(t) {
		if name := spec.OptionName(field); field.IsExported() && name != "" && name != "-" {
			options = append(options, option{
				name:      name,
				doc:       field.Tag.Get("doc"),
				rules:     rulesOf(field),
				shorthand: field.Tag.Get("shorthand") == "true",
				typ:       field.Type,
				index:     field.Index,
			})
		}
	}
	return options
}

// defaultsOf returns a new options struct of the stage.
func defaultsOf(s *stage.Stage) reflect.Value { return reflect.ValueOf(s.Defaults()).Elem() }

func stageOptions(s *stage.Stage) optionList { return optionsOf(defaultsOf(s).Type()) }

func (list optionList) names() []string {
	return lists.Map(list, func(o option) string { return o.name })
}

func (list optionList) find(name string) (option, bool) {
	return list.first(func(o option) bool { return o.name == name })
}

// shorthand returns the option that a lone scalar stands for.
func (list optionList) shorthand() (option, bool) {
	return list.first(func(o option) bool { return o.shorthand })
}

func (list optionList) first(matches func(option) bool) (option, bool) {
	if i := slices.IndexFunc(list, matches); i >= 0 {
		return list[i], true
	}
	return option{}, false
}

// rules are the parts of a validate tag. Those after "dive" are for a list's items.
type rules []string

func rulesOf(field reflect.StructField) rules {
	r := strings.Split(field.Tag.Get("validate"), ",")
	word, dive := field.Type, []string(nil)
	if word.Kind() == reflect.Slice {
		word, dive = word.Elem(), []string{"dive"}
	}
	if chooser, ok := reflect.TypeAssert[stage.Chooser](reflect.New(word)); ok {
		r = append(append(r, dive...), "oneof="+strings.Join(chooser.Choices(), " "))
	}
	return r
}

func (r rules) find(name string) (parameter string, found bool) {
	for _, rule := range r {
		switch key, parameter, _ := strings.Cut(rule, "="); key {
		case "dive":
			return "", false
		case name:
			return parameter, true
		}
	}
	return "", false
}

func (r rules) has(name string) bool {
	_, found := r.find(name)
	return found
}

func (r rules) ofItems() rules {
	if i := slices.Index(r, "dive"); i >= 0 {
		return r[i+1:]
	}
	return nil
}

func (r rules) choices() []string {
	parameter, _ := r.find("oneof")
	return strings.Fields(parameter)
}

// shape is how the values of a Go type are written in a pipeline file.
type shape int

const (
	textShape shape = iota
	// parsedShape is text that the type reads itself, such as 10s.
	parsedShape
	boolShape
	wholeShape
	numberShape
	listShape
	mapShape
	structShape
)

func shapeOf(t reflect.Type) shape {
	t = pointee(t)
	switch zero := reflect.Zero(t); {
	case reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return parsedShape
	case t == reflect.TypeFor[json.Number](), zero.CanFloat():
		return numberShape
	case zero.CanInt(), zero.CanUint():
		return wholeShape
	case t.Kind() == reflect.String:
		return textShape
	case t.Kind() == reflect.Bool:
		return boolShape
	case t.Kind() == reflect.Slice:
		return listShape
	case t.Kind() == reflect.Map:
		return mapShape
	case t.Kind() == reflect.Struct:
		return structShape
	}
	panic("schema: an option cannot have the type " + t.String())
}

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// joinPath adds a name to a path such as "values[1].item". Either may be empty.
func joinPath(path, name string) string {
	if path == "" || name == "" {
		return path + name
	}
	return path + "." + name
}

// parentPath drops the last name or index of a path.
func parentPath(path string) string { return path[:max(strings.LastIndexAny(path, ".["), 0)] }
