package variant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"covpipe/internal/cc/flags"
	"covpipe/internal/cc/objfile"
	"covpipe/internal/cc/record"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/subprocess"
)

// linkAll puts the new objects and archives where the original's lie, but in the shadow tree, and repeats the links there.
func (b *builder) linkAll(ctx context.Context) error {
	if err := b.placeInputs(ctx); err != nil {
		return err
	}
	var programs []record.Link
	for _, link := range b.program.Links {
		// A later link may need a library, so those keep their order.
		if !flags.Parse(link.Flags...).Has("-shared", "-dynamiclib", "-r") {
			programs = append(programs, link)
		} else if err := b.link(ctx, link); err != nil {
			return err
		}
	}
	return b.each(ctx, len(programs), func(i int) error { return b.link(ctx, programs[i]) })
}

func (b *builder) placeInputs(ctx context.Context) error {
	matcher, seen := record.NewMatcher(b.program.Units), map[string]bool{}
	unplaced := slices.Clone(b.rewritten)
	// take gives the new object of a unit, if there is one.
	take := func(unit int, found bool) string {
		if !found {
			return ""
		}
		unplaced[unit] = false
		return b.objects[unit]
	}
	for _, link := range b.program.Links {
		for _, input := range link.Inputs() {
			if seen[input] || objfile.IsLibraryName(input) {
				continue
			}
			seen[input] = true
			members, archive, err := objfile.ReadMembers(b.program.Layer.Find(input))
			objects := lists.Map(members, func(member []byte) string { return take(matcher.ByContent(member)) })
			if archive && err == nil {
				err = b.placeArchive(ctx, input, members, objects)
			} else if !archive {
				// An object that is gone, or has changed since, is known by its path.
				err = b.shadow.link(input, cmp.Or(objects[0], take(matcher.ByPath(input))))
			}
			if err != nil {
				return err
			}
		}
	}
	if i := slices.Index(unplaced, true); i >= 0 {
		return b.unseen("linked", pathname.Abs(b.program.Units[i].Dir, b.program.Units[i].Source))
	}
	return nil
}

// placeArchive makes a static library anew, with the new objects in place of their members.
func (b *builder) placeArchive(ctx context.Context, archive string, members [][]byte, objects []string) error {
	if !slices.ContainsFunc(objects, func(object string) bool { return object != "" }) {
		return nil
	}
	dir, err := os.MkdirTemp(b.Dir, "members-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	for i := range objects {
		if objects[i] == "" {
			objects[i] = filepath.Join(dir, strconv.Itoa(i)+".o")
			err = errors.Join(err, os.WriteFile(objects[i], members[i], 0o666))
		}
	}
	path, clearErr := b.shadow.clear(archive)
	if err := errors.Join(err, clearErr); err != nil {
		return err
	}
	_, err = subprocess.Command{Words: append([]string{b.archiver(ctx), "qcs", path}, objects...)}.CombinedOutput(ctx)
	return err
}

// archiver prefers the compiler's own ar.
func (b *builder) archiver(ctx context.Context) string {
	answer, err := subprocess.Command{Words: slices.Concat(b.program.Compiler.Command, []string{"-print-prog-name=ar"})}.Output(ctx)
	if err != nil {
		return "ar"
	}
	return strings.TrimSpace(string(answer))
}

func (b *builder) link(ctx context.Context, link record.Link) error {
	output, err := b.shadow.clear(link.Output)
	if err != nil {
		return err
	}
	options := flags.Parse(link.Flags...)
	var words []string
	if !options.Has("-r") {
		if words, err = b.compileExtra(ctx, link); err != nil {
			return err
		}
	}
	// A map or a dependency file would land in the project.
	words = append(words, options.WithoutSideFiles().Words()...)
	failure := Failure{Step: "linking", Dir: link.Dir}
	command := slices.Concat(b.shadow.redirectCommand(link.Compiler), b.shadow.redirect(words))
	return b.run(ctx, failure, link.Env, command, []string{"-o", output})
}

// compileExtra gives the objects of Extra, for the machine that a link is for.
func (b *builder) compileExtra(ctx context.Context, link record.Link) ([]string, error) {
	b.extraLock.Lock()
	defer b.extraLock.Unlock()
	objects := slices.Clone(b.Extra)
	command := flags.ForOwnCode(link.Compiler, flags.Parse(link.Flags...))
	for i, source := range b.Extra {
		if flags.LanguageOf(source) != flags.C {
			continue
		}
		objects[i] = filepath.Join(b.Dir, "obj", "extra-"+record.Digest(source, fmt.Sprint(command))+".o")
		if !b.extraMade[objects[i]] {
			compile := subprocess.Command{Words: slices.Concat(command, []string{source, "-o", objects[i]})}
			if _, err := compile.CombinedOutput(ctx); err != nil {
				return nil, err
			}
			b.extraMade[objects[i]] = true
		}
	}
	return objects, nil
}
