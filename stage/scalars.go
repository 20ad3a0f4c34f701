package stage

import (
	"fmt"
	"math"
	"time"

	"github.com/dustin/go-humanize"
)

// Duration is an option such as 10s or 1m30s.
type Duration time.Duration

// UnmarshalText reads a time with its unit.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil || parsed <= 0 {
		return fmt.Errorf("%q is not a time above zero with its unit; write it like 500ms, 10s or 2m", text)
	}
	*d = Duration(parsed)
	return nil
}

// MarshalText writes the time as it is read.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// Size is an option such as 512MB or 1GiB, in bytes.
type Size int64

// UnmarshalText reads a size; a bare number is bytes.
func (s *Size) UnmarshalText(text []byte) error {
	parsed, err := humanize.ParseBytes(string(text))
	if err != nil || parsed == 0 || parsed > math.MaxInt64 {
		return fmt.Errorf("%q is not a size above zero; write it like 512MB or 1GiB", text)
	}
	*s = Size(parsed)
	return nil
}
