package generate

import (
	"covpipe/internal/inputs/random"
	"covpipe/internal/inputs/value"
)

// A sampler chooses the values of a test one by one, so that none depends on another.
type sampler interface {
	// integer draws an int, or the length of a list or a string.
	integer(r *random.Source, f *value.Field) int64
	float(r *random.Source, f *value.Field) float64
	// letters narrows the alphabet for one string.
	letters(r *random.Source, alphabet []rune) []rune
}

func fieldByField(newSampler func() sampler) func(Spec, *random.Source) func(int) value.Value {
	return func(spec Spec, r *random.Source) func(int) value.Value {
		s := newSampler()
		return func(int) value.Value { return sample(s, r, spec.Input) }
	}
}

func sample(s sampler, r *random.Source, f *value.Field) value.Value {
	v, length := value.Value{Field: f}, f.Min
	switch f.Type {
	case value.Int:
		return f.OfInt(s.integer(r, f))
	case value.Float:
		return f.OfFloat(s.float(r, f))
	case value.Choice:
		return f.OfInt(r.Between(0, f.Max))
	case value.String:
		letters := s.letters(r, f.Item(0).Alphabet)
		return randomWord(r, f, letters, s.integer(r, f))
	case value.List:
		length = s.integer(r, f)
	}
	v.Items = make([]value.Value, length)
	for i := range v.Items {
		v.Items[i] = sample(s, r, f.Item(i))
	}
	return v
}

// randomWord draws a string of the given length from some of its field's letters.
func randomWord(r *random.Source, f *value.Field, letters []rune, length int64) value.Value {
	word := value.Value{Field: f, Items: make([]value.Value, length)}
	for i := range word.Items {
		word.Items[i] = value.Value{Field: f.Item(0), N: int64(random.Pick(r, letters))}
	}
	return word
}
