package variant

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"covpipe/internal/cc/flags"
	"covpipe/internal/cc/record"
	"covpipe/internal/pathname"
)

// compile finds or makes the object of a unit. An object is named after all that went into it.
func (b *builder) compile(ctx context.Context, i int) error {
	u := b.program.Units[i]
	contents, rewritten := b.contents(u)
	b.rewritten[i] = rewritten
	source := pathname.Abs(u.Dir, u.Source)
	// A unit that cannot be compiled again keeps its original object, if nothing in it is to change.
	if u.Compiler == nil || slices.Contains(contents, "") {
		if rewritten {
			return b.unseen("compiled", source)
		}
		return nil
	}
	// The rewritten code may earn warnings, which -Werror would make fatal.
	added := append([]string{"-w"}, b.Flags...)
	if rewritten {
		added = append(added, b.RewrittenFlags...)
	}
	command := fmt.Sprintf("%q", [][]string{{b.program.Compiler.Identity(), u.Dir, u.Source, u.Object}, u.Compiler, u.Flags, u.Env, added})
	for _, header := range flags.Parse(added...).Values("-include") {
		contents = append(contents, b.digests.Of(header))
	}
	name := record.Digest(append(contents, command)...) + ".o"
	for _, dir := range []string{b.Base, b.Dir} {
		b.objects[i] = filepath.Join(dir, "obj", name)
		if dir != "" && pathname.IsFile(b.objects[i]+finished) {
			return nil
		}
	}
	failure := Failure{Step: "compiling " + b.spell(source), Dir: u.Dir}
	// The prefix maps give __FILE__ the value that it has in the original.
	for _, mapping := range flags.Parse(u.Flags...).Values("-fmacro-prefix-map=") {
		added = append(added, "-fmacro-prefix-map="+b.shadow.top+mapping)
	}
	err := b.run(ctx, failure, u.Env, b.shadow.redirectCommand(u.Compiler),
		[]string{"-fmacro-prefix-map=" + b.shadow.top + "/=/"}, b.shadow.redirect(u.Flags), added,
		[]string{"-c"}, b.shadow.redirect([]string{u.Source}), []string{"-o", b.objects[i]})
	if err != nil {
		return err
	}
	return os.WriteFile(b.objects[i]+finished, nil, 0o666)
}

// finished ends the name of a file that is written after its object, so that a kill leaves no half object in use.
const finished = ".finished"

// contents identifies the files that a unit will read, with an empty digest for one that is gone.
func (b *builder) contents(u record.Unit) (digests []string, rewritten bool) {
	var replaced []string
	for _, file := range u.Files {
		if _, ok := b.shadow.replace[b.shadow.resolve(file)]; ok {
			replaced = append(replaced, b.shadow.resolve(file))
		} else {
			digests = append(digests, b.digests.Of(cmp.Or(b.program.Removed[file], b.program.Layer.Find(file))))
		}
	}
	// A replaced file may include another that the original did not.
	others := slices.Sorted(maps.Keys(b.shadow.replace))
	for i := 0; i < len(replaced); i++ {
		content := b.shadow.replace[replaced[i]]
		digests = append(digests, replaced[i], record.DigestBytes(content))
		for _, other := range others {
			if !slices.Contains(replaced, other) && bytes.Contains(content, []byte(filepath.Base(other))) {
				replaced = append(replaced, other)
			}
		}
	}
	return digests, replaced != nil
}
