package stages

import (
	"cmp"
	"encoding/json"
	"math"

	"covpipe/internal/suite/inputs"
)

// field is one entry of generate-inputs' values.
type field struct {
	Type     inputs.Type `json:"type,omitempty" shorthand:"true" validate:"omitempty,oneof=int float choice string list" doc:"The kind of value; int if left out."`
	Min      json.Number `json:"min,omitempty" doc:"The least value, or the least length of a string or list. If left out: -2147483648 for an int, -1000000 for a float, 0 for a length."`
	Max      json.Number `json:"max,omitempty" doc:"The greatest value or length. If left out: 2147483647 for an int, 1000000 for a float, 10 for a length."`
	Of       []string    `json:"of,omitempty" doc:"The words of a choice."`
	Alphabet string      `json:"alphabet,omitempty" doc:"The characters of a string; a to z if left out."`
	Item     *field      `json:"item,omitempty" doc:"The field that a list holds. A list is written as its length, then its items."`
	Repeat   *int        `json:"repeat,omitempty" validate:"omitempty,min=1" doc:"Write this many such values."`
}

const (
	floatRange = 1e6
	longest    = 10
)

func (f *field) convert(path string, p *problems) inputs.Field {
	out := inputs.Field{Type: cmp.Or(f.Type, inputs.Int), Of: f.Of, Alphabet: f.Alphabet, Repeat: orZero(f.Repeat)}
	whole := func(name string, n json.Number, fallback int64) int64 {
		value, err := n.Int64()
		p.addIf(n != "" && err != nil, path+"."+name, "`%s` must be a whole number that fits in 64 bits; for fractions use `type: float`", name)
		return orElse(n != "", value, fallback)
	}
	fraction := func(n json.Number, fallback float64) float64 {
		value, err := n.Float64()
		return orElse(err == nil, value, fallback)
	}
	switch out.Type {
	case inputs.Int:
		out.Min, out.Max = whole("min", f.Min, math.MinInt32), whole("max", f.Max, math.MaxInt32)
	case inputs.Float:
		out.Low, out.High = fraction(f.Min, -floatRange), fraction(f.Max, floatRange)
	case inputs.String, inputs.List:
		out.Min = whole("min", f.Min, 0)
		out.Max = whole("max", f.Max, max(out.Min, longest))
	}
	if f.Item != nil {
		out.Item = new(f.Item.convert(path+".item", p))
	}

	const stray = "`%s` means nothing for `type: %s`; remove it, or use `type: %s`"
	p.addIf(f.Of != nil && out.Type != inputs.Choice, path+".of", stray, "of", out.Type, inputs.Choice)
	p.addIf(f.Alphabet != "" && out.Type != inputs.String, path+".alphabet", stray, "alphabet", out.Type, inputs.String)
	p.addIf(f.Item != nil && out.Type != inputs.List, path+".item", stray, "item", out.Type, inputs.List)
	p.addIf(f.Min != "" && out.Type == inputs.Choice, path+".min", stray, "min", out.Type, inputs.Int)
	p.addIf(f.Max != "" && out.Type == inputs.Choice, path+".max", stray, "max", out.Type, inputs.Int)
	return out
}

func orElse[T int64 | float64](given bool, value, fallback T) T {
	if given {
		return value
	}
	return fallback
}
