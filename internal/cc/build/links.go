package build

import (
	"cmp"
	"context"
	"slices"

	"covpipe/internal/cc/gcov"
	"covpipe/internal/cc/objfile"
	"covpipe/internal/cc/record"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/sandbox"
)

// linkInputs is what went into some links.
type linkInputs struct {
	// units are the recorded compilations whose objects a link names, or one of its static libraries holds.
	units []*record.Compiled
	// prebuilt holds the digests of the other inputs, by their resolved paths, and files those paths as the links spell them.
	prebuilt map[string][]string
	files    []string
}

func readLinkInputs(layer sandbox.Layer, links []record.Link, units []*record.Compiled) (linkInputs, error) {
	in := linkInputs{prebuilt: map[string][]string{}}
	matcher := record.NewMatcher(lists.Map(units, func(u *record.Compiled) record.Unit { return u.Unit }))
	seen := map[string]bool{}
	var paths []string
	for _, link := range links {
		seen[layer.Resolved(link.Output)] = true
		paths = append(paths, link.Inputs()...)
	}
	for _, path := range paths {
		if seen[layer.Resolved(path)] {
			continue
		}
		seen[layer.Resolved(path)] = true
		if !pathname.IsFile(layer.Find(path)) {
			if i, ok := matcher.ByPath(path); ok {
				in.units = append(in.units, units[i])
			}
			continue
		}
		members, _, err := objfile.ReadMembers(layer.Find(path))
		if err != nil {
			return in, err
		}
		for _, member := range members {
			if i, ok := matcher.ByContent(member); ok {
				in.units = append(in.units, units[i])
			} else {
				in.prebuilt[layer.Resolved(path)] = append(in.prebuilt[layer.Resolved(path)], record.DigestBytes(member))
				in.files = append(in.files, path)
			}
		}
	}
	return in, nil
}

// linkOf finds the link that made a file. It goes by content, since the build may have moved or copied the file,
// and prefers the link that wrote to this path. A file that was changed in place, as by strip, is known by its path alone.
func (in *inspection) linkOf(path string) *record.Linked {
	digest := record.DigestFile(in.find(path))
	hasContent := func(l *record.Linked) bool { return l.Digest == digest }
	hasPath := func(l *record.Linked) bool { return in.layer.Resolved(l.Output) == path }
	hasBoth := func(l *record.Linked) bool { return hasContent(l) && hasPath(l) }
	for _, matches := range []func(*record.Linked) bool{hasBoth, hasContent, hasPath} {
		if i := slices.IndexFunc(in.allLinks, matches); i >= 0 {
			return in.allLinks[i]
		}
	}
	return nil
}

// loadLinks finds the links behind the images, and the units in them that hold only data.
// GCC leaves no trace of those in a program, but they can be out of date like any other.
func (in *inspection) loadLinks(context.Context) (err error) {
	var links []record.Linked
	queue := lists.Map(in.images, func(image *objfile.Image) string { return image.Path })
	outputs, seen := map[string]bool{}, map[string]bool{}
	for _, link := range in.allLinks {
		outputs[link.Output] = true
	}
	for ; len(queue) > 0; queue = queue[1:] {
		path := in.layer.Resolved(queue[0])
		if seen[path] {
			continue
		}
		seen[path] = true
		if found := in.linkOf(path); found != nil {
			link := *found
			link.Output = path
			links = append(links, link)
			// An object may itself come from a link, with -r.
			queue = append(queue, slices.DeleteFunc(link.Inputs(), func(input string) bool { return !outputs[input] })...)
		}
	}
	slices.SortStableFunc(links, func(a, b record.Linked) int { return a.Time.Compare(b.Time) })
	for _, link := range links {
		in.links = append(in.links, link.Link)
	}
	in.inputs, err = readLinkInputs(in.layer, in.links, in.allUnits)
	for _, u := range in.inputs.units {
		if !slices.Contains(in.units, u) && in.holdsOnlyData(u.Notes) {
			in.units = append(in.units, u)
		}
	}
	slices.SortFunc(in.units, func(a, b *record.Compiled) int {
		return cmp.Or(in.compare(a.Notes, b.Notes), in.compare(a.Object, b.Object))
	})
	return err
}

func (in *inspection) holdsOnlyData(notesFile string) bool {
	notes, err := gcov.ReadNotesFile(in.find(notesFile))
	return err == nil && notes.Counters() == 0
}
