package stages

import (
	"errors"
	"fmt"
)

// advice adds the names of options to the errors of domain packages, which know
// none. Each kind of error has a format, in which %w stands for the error.
type advice map[error]string

func (a advice) add(err error) error {
	for kind, format := range a {
		if errors.Is(err, kind) {
			return fmt.Errorf(format, err)
		}
	}
	return err
}
