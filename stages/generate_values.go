package stages

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"covpipe/internal/inputs/value"
)

// field is one entry of the option `values`.
type field struct {
	Type value.Type `json:"type,omitempty" shorthand:"true" validate:"omitempty,oneof=int float choice string list" doc:"The kind."`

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
	aToZ       = "abcdefghijklmnopqrstuvwxyz"
)

func defaultValues() []field { return []field{{Type: value.Int, Repeat: new(2)}} }

// convertFields refuses values of which one test could be longer than limit bytes.
func convertFields(values []field, limit uint64) (input *value.Field, p problems) {
	fields := make([]*value.Field, len(values))
	for i, f := range values {
		fields[i] = f.convert(fmt.Sprintf("values[%d]", i), &p)
	}
	if p != nil {
		return nil, p
	}
	input = value.Input(fields...)
	p.addIf(input.Widest() > float64(limit), "values",
		"a test of these `values` could pass the limit of %s; lower a `repeat`, or the `max` of a string or list",
		humanize.IBytes(limit))
	return input, p
}

func (f *field) convert(path string, p *problems) *value.Field {
	before, kind := len(*p), cmp.Or(f.Type, value.Int)
	whole := func(name string, n json.Number, fallback int64) int64 {
		parsed, err := n.Int64()
		p.addIf(n != "" && err != nil, path+"."+name,
			"`%s` must be a whole number that fits in 64 bits; for fractions use `type: float`", name)
		return orElse(n != "", parsed, fallback)
	}
	fraction := func(n json.Number, fallback float64) float64 {
		parsed, err := n.Float64()
		return orElse(err == nil, parsed, fallback)
	}
	var out, item *value.Field
	if f.Item != nil {
		item = f.Item.convert(path+".item", p)
	}
	switch kind {
	case value.Int:
		out = value.IntField(whole("min", f.Min, math.MinInt32), whole("max", f.Max, math.MaxInt32))
	case value.Float:
		out = value.FloatField(fraction(f.Min, -floatRange), fraction(f.Max, floatRange))
	case value.Choice:
		out = value.ChoiceField(f.Of...)
	default:
		shortest := whole("min", f.Min, 0)
		out = value.ListField(shortest, whole("max", f.Max, max(shortest, longest)), item)
		if kind == value.String {
			out = value.StringField(shortest, out.Max, cmp.Or(f.Alphabet, aToZ))
		}
	}

	const stray = "`%s` means nothing for `type: %s`; remove it, or use `type: %s`"
	p.addIf(f.Of != nil && kind != value.Choice, path+".of", stray, "of", kind, value.Choice)
	p.addIf(f.Alphabet != "" && kind != value.String, path+".alphabet", stray, "alphabet", kind, value.String)
	p.addIf(f.Item != nil && kind != value.List, path+".item", stray, "item", kind, value.List)
	p.addIf(f.Min != "" && kind == value.Choice, path+".min", stray, "min", kind, value.Int)
	p.addIf(f.Max != "" && kind == value.Choice, path+".max", stray, "max", kind, value.Int)
	if len(*p) == before {
		f.check(out, path, p)
	}
	return value.Repeat(orZero(f.Repeat), out)
}

// check refuses a field that no value fits, or that cannot be written on one line.
func (f *field) check(out *value.Field, path string, p *problems) {
	const reversed = "min (%v) is above max (%v); lower min or raise max"
	p.addIf(out.Type != value.Choice && out.Min > out.Max, path, reversed, out.Min, out.Max)
	p.addIf(out.Low > out.High, path, reversed, out.Low, out.High)
	p.addIf(out.Type != value.Int && out.Min < 0, path, "min is %d, but it is the %s's length; make it 0 or more", out.Min, out.Type)
	p.addIf(out.Type == value.Choice && len(f.Of) == 0, path, "a choice needs at least one word in `of`")
	p.addIf(out.Type == value.List && f.Item == nil, path, "a list needs an `item`, such as {type: int}")
	p.addIf(!utf8.ValidString(f.Alphabet), path, "`alphabet` is not UTF-8 text")
	for _, word := range append([]string{f.Alphabet}, f.Of...) {
		p.addIf(strings.ContainsAny(word, "\n\r\x00"), path, "%q holds a line end or NUL, but a test is one line of text; remove it", word)
	}
}
