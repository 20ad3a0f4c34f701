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
)

// linkInputs is what went into some links.
type linkInputs struct {
	// direct and archived are indexes of units: those named in a link, and those in its static libraries.
	direct, archived []int
	// prebuilt holds the digests of the other inputs, and files the paths that they came from.
	prebuilt, files []string
}

func readLinkInputs(links []record.Link, units []record.Unit) (linkInputs, error) {
	var in linkInputs
	matcher, seen := record.NewMatcher(units), map[string]bool{}
	var paths []string
	for _, link := range links {
		seen[pathname.Resolved(link.Output)] = true
		paths = append(paths, link.Inputs()...)
	}
	for _, path := range paths {
		if seen[pathname.Resolved(path)] {
			continue
		}
		seen[pathname.Resolved(path)] = true
		if !pathname.IsFile(path) {
			if unit, ok := matcher.ByPath(path); ok {
				in.direct = append(in.direct, unit)
			}
			continue
		}
		members, archive, err := objfile.ReadMembers(path)
		if err != nil {
			return in, err
		}
		for _, member := range members {
			switch unit, ok := matcher.ByContent(member); {
			case ok && archive:
				in.archived = append(in.archived, unit)
			case ok:
				in.direct = append(in.direct, unit)
			default:
				in.prebuilt, in.files = append(in.prebuilt, record.DigestBytes(member)), append(in.files, path)
			}
		}
	}
	return in, nil
}

// linkOf finds the link that made a file, which the build may have moved or copied since.
func (in *inspection) linkOf(path string) *record.Linked {
	digest := record.DigestFile(path)
	i := slices.IndexFunc(in.allLinks, func(l *record.Linked) bool { return l.Digest == digest })
	// A file that was changed in place, as by strip, is still known by its path.
	if byPath := slices.IndexFunc(in.allLinks, func(l *record.Linked) bool { return pathname.Resolved(l.Output) == path }); byPath >= 0 {
		if i < 0 || in.allLinks[byPath].Digest == digest {
			i = byPath
		}
	}
	if i < 0 {
		return nil
	}
	return in.allLinks[i]
}

// loadLinks finds the links behind the images, and the units in them that hold only data.
// GCC leaves no trace of those in a program, but they can be out of date like any other.
func (in *inspection) loadLinks(context.Context) (err error) {
	var links []record.Linked
	var queue []string
	for _, image := range in.images {
		queue = append(queue, image.Path)
	}
	outputs, seen := map[string]bool{}, map[string]bool{}
	for _, link := range in.allLinks {
		outputs[link.Output] = true
	}
	for ; len(queue) > 0; queue = queue[1:] {
		path := pathname.Resolved(queue[0])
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
	units := lists.Map(in.allUnits, func(u *record.Compiled) record.Unit { return u.Unit })
	in.inputs, err = readLinkInputs(in.links, units)
	for _, i := range slices.Concat(in.inputs.direct, in.inputs.archived) {
		if u := in.allUnits[i]; !slices.Contains(in.units, u) && holdsOnlyData(u.Notes) {
			in.units = append(in.units, u)
		}
	}
	slices.SortFunc(in.units, func(a, b *record.Compiled) int {
		return cmp.Or(in.compare(a.Notes, b.Notes), in.compare(a.Object, b.Object))
	})
	return err
}

func holdsOnlyData(notesFile string) bool {
	notes, err := gcov.ReadNotesFile(notesFile)
	return err == nil && notes.Counters() == 0
}
