package report

import (
	"fmt"
	"io"
)

// Choice writes the numbers of the chosen tests, one a line.
func Choice(w io.Writer, tests []int) error {
	for _, test := range tests {
		if _, err := fmt.Fprintln(w, test+1); err != nil {
			return err
		}
	}
	return nil
}
