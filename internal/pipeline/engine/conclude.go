package engine

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/rs/zerolog"

	"covpipe/internal/text"
)

// conclude gives the user what the results hold for them, whether they are new
// or cached. A rejection also counts against the steps that stand on it.
func (r *run) conclude(ctx context.Context) error {
	var summary strings.Builder
	var rejections, cached []string
	anyRenewed, ancestors := false, r.ancestors(r.chosen...)
	for _, s := range r.steps {
		chosen := slices.Contains(r.chosen, s)
		if s.result == nil || !chosen && !slices.Contains(ancestors, s) {
			continue
		}
		if s.result.Rejection != "" {
			rejections = append(rejections, s.result.Rejection)
		}
		if chosen {
			summary.WriteString(s.result.Stdout)
		}
		if !s.renewed {
			cached = append(cached, s.name())
		}
		anyRenewed = anyRenewed || s.renewed
	}
	note := ""
	if summary.Len() > 0 && cached != nil {
		note = r.cacheNote(cached, anyRenewed)
	}
	if note != "" && r.Terminal {
		summary.WriteString("\n" + text.Wrap(note, "", "") + "\n")
	}
	if _, err := io.WriteString(r.Stdout, summary.String()); err != nil {
		return err
	}
	if note != "" && !r.Terminal {
		zerolog.Ctx(ctx).Info().Msg(note)
	}
	if rejections != nil {
		return RejectedError{rejections}
	}
	return nil
}

func (r *run) cacheNote(cached []string, anyRenewed bool) string {
	which := "This result comes from the cache, and no test ran again."
	if anyRenewed {
		which = "Part of this result comes from the cache: " + english.WordSeries(cached, "and") + "."
	}
	return which + " `" + r.Command + " --force` makes all of it anew."
}
