package inputs

var uniformScheme = Scheme{
	Name:    "uniform",
	Summary: "every value of the range is as likely as any other",
	prepare: func(s Spec) generator { return fieldByField(s.Fields, uniform{}) },
}

type uniform struct{}

func (uniform) integer(r *random, f *Field) int64 { return r.between(f.Min, f.Max) }

func (uniform) float(r *random, f *Field) float64 { return r.real(f.Low, f.High) }

func (u uniform) text(r *random, f *Field) string {
	return string(randomWord(r, f.Letters(), u.integer(r, f)))
}
