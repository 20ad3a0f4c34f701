package process

import "errors"

// Binary says how a program is linked.
type Binary struct {
	// Foreign is set on every system but Linux.
	Script, Static, Foreign bool
	// Sanitizer is such as "asan", or empty.
	Sanitizer string
}

// Preloadable says why the fork server cannot be loaded into a program, if it cannot.
func Preloadable(program string) error {
	switch b, err := Inspect(program); {
	case err != nil:
		return err
	case b.Foreign:
		return errors.New("this system is not Linux")
	case b.Script:
		return errors.New("it is a script, not a binary")
	case b.Static:
		return errors.New("it is a static binary")
	case b.Sanitizer != "" && b.Sanitizer != "ubsan":
		return errors.New("it is built with a sanitizer")
	}
	return nil
}
