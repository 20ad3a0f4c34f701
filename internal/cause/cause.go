// Package cause lets a domain package say what kind of trouble an error is. The
// stage that called it can then add the option that mends that kind.
package cause

import "fmt"

// Errorf formats an error that errors.Is matches with kind. The text of kind is not shown.
func Errorf(kind error, format string, args ...any) error {
	return marked{fmt.Errorf(format, args...), kind}
}

type marked struct {
	error
	kind error
}

func (m marked) Unwrap() []error { return []error{m.error, m.kind} }
