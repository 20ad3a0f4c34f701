package stages

import (
	"io"

	"github.com/rs/zerolog"

	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/report"
	"covpipe/internal/setcover"
	"covpipe/internal/text"
	"covpipe/stage"
)

// file is a published file that is yet to be written.
type file struct {
	name  string
	write func(io.Writer) error
}

func publish(c *stage.Context, files ...file) error {
	for _, f := range files {
		if err := c.Publish(f.name, 0o666, f.write); err != nil {
			return err
		}
	}
	return nil
}

func copyFrom(content io.Reader) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.Copy(w, content)
		return err
	}
}

// makeSelection declares the output that all reducers share: the selection, and its choice.txt.
func makeSelection(p *stage.Ports) func(*stage.Context, setcover.Selection) error {
	save := stage.Make(p, artifact.Selection)
	return func(c *stage.Context, s setcover.Selection) error {
		zerolog.Ctx(c).Debug().Msgf("chose %s, for %s", text.Count(len(s.Tests), "test"), text.Count(s.Covered, "goal"))
		if err := publish(c, file{"choice.txt", func(w io.Writer) error { return report.Choice(w, s.Tests) }}); err != nil {
			return err
		}
		return save(c, s)
	}
}
