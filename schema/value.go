package schema

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// defaultOf returns an option's default as a user would write it, or nil if it has none.
func defaultOf(v reflect.Value) *yaml.Node {
	if v.IsZero() && v.Kind() != reflect.Bool {
		return nil
	}
	return written(v)
}

func written(v reflect.Value) *yaml.Node {
	v = reflect.Indirect(v)
	n := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
	switch shapeOf(v.Type()) {
	case listShape:
		n.Kind = yaml.SequenceNode
		for _, item := range v.Seq2() {
			n.Content = append(n.Content, written(item))
		}
	case mapShape:
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			n.Content = append(n.Content, written(key), written(v.MapIndex(key)))
		}
	case structShape:
		for _, o := range optionsOf(v.Type()) {
			if field := v.FieldByIndex(o.index); !field.IsZero() {
				n.Content = append(n.Content, written(reflect.ValueOf(o.name)), written(field))
			}
		}
	case textShape:
		n = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: v.String()}
	default:
		n = &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(v)}
		if marshaler, ok := reflect.TypeAssert[encoding.TextMarshaler](v); ok {
			if text, err := marshaler.MarshalText(); err == nil {
				n.Value = string(text)
			}
		}
	}
	return n
}
