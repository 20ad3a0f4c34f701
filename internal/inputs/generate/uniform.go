package generate

import (
	"covpipe/internal/inputs/random"
	"covpipe/internal/inputs/value"
)

var uniformScheme = Scheme{
	Name:    "uniform",
	Summary: "every value of the range is as likely as any other",
	prepare: fieldByField(func() sampler { return uniform{} }),
}

type uniform struct{}

func (uniform) integer(r *random.Source, f *value.Field) int64 { return r.Between(f.Min, f.Max) }

func (uniform) float(r *random.Source, f *value.Field) float64 { return r.Real(f.Low, f.High) }

func (uniform) letters(_ *random.Source, alphabet []rune) []rune { return alphabet }
