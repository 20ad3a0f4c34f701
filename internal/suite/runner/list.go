package runner

import (
	"io"

	"covpipe/internal/suite"
)

// WriteList writes what a pick's reduced.txt would hold, or nothing for no tests. If whole is
// set and the runner has a way to say "every case", it says that.
func (r *Runner) WriteList(w io.Writer, p Pick, whole bool) error {
	if whole && r.everyCase != "" {
		_, err := io.WriteString(w, r.everyCase+"\n")
		return err
	}
	if len(p.Tests) == 0 {
		return nil
	}
	if r.Form == suite.Files {
		// The pick itself would need the files' contents.
		_, err := io.WriteString(w, nameLines(p.Tests))
		return err
	}
	if r.library == nil && r.Form.HasVerdicts() {
		p.Tests = wholes(p.Tests)
	}
	p.Publish = func(name string, content io.Reader) (err error) {
		if name == suite.ReducedList {
			_, err = io.Copy(w, content)
		}
		return err
	}
	_, err := r.writePick(p)
	return err
}
