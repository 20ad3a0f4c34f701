package variant

import (
	"slices"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/objfile"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/sandbox"
)

// result describes the finished variant.
func (b *builder) result() *Variant {
	p := *b.program
	rebuilt := func(path string) string { return b.overlay.path(b.program.Layer.Resolved(path)) }
	v := &Variant{Program: &p, Replace: map[string]string{}}
	for _, path := range slices.Concat(p.Binaries, p.Libraries) {
		v.Replace[path], v.Replace[p.Layer.Resolved(path)] = rebuilt(path), rebuilt(path)
	}
	p.Binaries, p.Libraries, p.FuzzTargets = lists.Map(p.Binaries, rebuilt), lists.Map(p.Libraries, rebuilt), lists.Map(p.FuzzTargets, rebuilt)
	p.Objects, p.Units, p.Links, p.Layer = nil, nil, nil, sandbox.Layer{}
	for i, object := range b.objects {
		if notes := pathname.WithExt(object, ".gcno"); b.Coverage && pathname.IsFile(notes) {
			dir := b.overlay.path(b.program.Units[i].Dir)
			p.Objects = append(p.Objects, build.Object{Notes: notes, Counters: objfile.CountersOf(notes), Dir: dir})
		}
	}
	return v
}
