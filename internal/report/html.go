package report

import (
	"html"
	"io"
	"strings"
)

const pageTests = 500

// HTML writes report.html.
func (r *Report) HTML(w io.Writer) error {
	var plain strings.Builder
	if err := r.Text(&plain); err != nil {
		return err
	}
	_, err := io.WriteString(w, `<!doctype html><meta charset="utf-8"><pre>`+html.EscapeString(plain.String())+"</pre>")
	return err
}
