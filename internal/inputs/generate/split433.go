package generate

import (
	"fmt"
	"math"

	"covpipe/internal/inputs/random"
	"covpipe/internal/inputs/value"
)

var split433Scheme = Scheme{
	Name:    "split-433",
	Summary: "the course scripts' 32-bit ints, joined from groups of 4, 3 and 3 digits; reaches 31% of the values",
	check:   checkSplit433,
	prepare: fieldByField(func() sampler { return split433{} }),
}

// split433 reproduces shell scripts that build a 32-bit int from $RANDOM. Each
// group of digits stays within that of 2147 483 647, so most values never come up.
type split433 struct{ uniform }

func (split433) integer(r *random.Source, _ *value.Field) int64 {
	draw := func() int64 { return r.Between(0, 32767) }
	millions, thousands, units := draw()%2148, draw()%484, draw()%648
	n := millions*1_000_000 + thousands*1_000 + units
	if draw()%2 == 0 {
		return -n
	}
	return n
}

func checkSplit433(f *value.Field) error {
	if f.Type == value.Array {
		f = f.Item(0)
	}
	if f.Type != value.Int {
		return fmt.Errorf("split-433 makes only ints, and this is a %s", f.Type)
	}
	if f.Min > -math.MaxInt32 || f.Max < math.MaxInt32 {
		return fmt.Errorf("split-433 makes ints from %d to %d and cannot keep within %d to %d", -math.MaxInt32, math.MaxInt32, f.Min, f.Max)
	}
	return nil
}
