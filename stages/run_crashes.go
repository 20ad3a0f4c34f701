package stages

import (
	"io"
	"os"
	"path"

	"covpipe/internal/pipeline/stage"
	"covpipe/internal/suite"
)

// publishCrashes copies the files of a corpus on which the program crashed.
func publishCrashes(c *stage.Context, tests suite.Suite, crashes []int) error {
	if tests.Form != suite.Files {
		return nil
	}
	crashed, err := tests.Pick(crashes)
	if err != nil {
		return err
	}
	for _, test := range crashed {
		err := c.Publish(path.Join(suite.CrashesFolder, test.Name), 0o666, func(w io.Writer) error {
			input, err := os.Open(c.Abs(test.File))
			if err != nil {
				return err
			}
			defer input.Close()
			return copyFrom(input)(w)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
