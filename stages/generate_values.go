package stages

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"covpipe/internal/suite/inputs"
)

// field is one entry of the option `values`.
type field struct {
	Type inputs.Type `json:"type,omitempty" shorthand:"true" validate:"omitempty,oneof=int float choice string list" doc:"The kind."`

	Min      json.Number `json:"min,omitempty" doc:"The least value, or the least length of a string or list."`
	Max      json.Number `json:"max,omitempty" doc:"The greatest value or length."`
	Of       []string    `json:"of,omitempty" doc:"The words of a choice."`
	Alphabet string      `json:"alphabet,omitempty" doc:"The characters of a string; a to z if left out."`
	Item     *field      `json:"item,omitempty" doc:"The field that a list holds. A list is written as its length, then its items."`
	Repeat   *int        `json:"repeat,omitempty" validate:"omitempty,min=1" doc:"Write this many such values."`
}

const valuesDetails = "A field of `values` without a `type` is an int. Without `min` and `max`, an int is from -2147483648 to " +
	"2147483647, a float from -1000000 to 1000000, and the length of a string or list from 0 to 10."

const (
	floatRange = 1e6
	longest    = 10
)

func defaultValues() []field { return []field{{Type: inputs.Int, Repeat: new(2)}} }

// convertFields refuses values of which one test could be longer than limit bytes.
func convertFields(values []field, limit uint64) (fields []inputs.Field, p problems) {
	for i, f := range values {
		fields = append(fields, f.convert(fmt.Sprintf("values[%d]", i), &p))
	}
	if p != nil {
		return nil, p
	}
	width := 0.0
	for _, f := range fields {
		width += f.Widest()
	}
	p.addIf(width > float64(limit), "values",
		"a test of these `values` could pass the limit of %s; lower a `repeat`, or the `max` of a string or list",
		humanize.IBytes(limit))
	return fields, p
}

func (f *field) convert(path string, p *problems) inputs.Field {
	before := len(*p)
	out := inputs.Field{Type: cmp.Or(f.Type, inputs.Int), Of: f.Of, Alphabet: f.Alphabet, Repeat: orZero(f.Repeat)}
	whole := func(name string, n json.Number, fallback int64) int64 {
		value, err := n.Int64()
		p.addIf(n != "" && err != nil, path+"."+name,
			"`%s` must be a whole number that fits in 64 bits; for fractions use `type: float`", name)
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
	if len(*p) == before {
		checkField(&out, path, p)
	}
	return out
}

// checkField refuses a field that no value fits, or that cannot be written on one line.
func checkField(f *inputs.Field, path string, p *problems) {
	const reversed = "min (%v) is above max (%v); lower min or raise max"
	p.addIf(f.Min > f.Max, path, reversed, f.Min, f.Max)
	p.addIf(f.Low > f.High, path, reversed, f.Low, f.High)
	p.addIf(f.Type != inputs.Int && f.Min < 0, path, "min is %d, but it is the %s's length; make it 0 or more", f.Min, f.Type)
	p.addIf(f.Type == inputs.Choice && len(f.Of) == 0, path, "a choice needs at least one word in `of`")
	p.addIf(f.Type == inputs.List && f.Item == nil, path, "a list needs an `item`, such as {type: int}")
	p.addIf(!utf8.ValidString(f.Alphabet), path, "`alphabet` is not UTF-8 text")
	for _, word := range append([]string{f.Alphabet}, f.Of...) {
		p.addIf(strings.ContainsAny(word, "\n\r\x00"), path, "%q holds a line end or NUL, but a test is one line of text; remove it", word)
	}
}
