package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/rs/zerolog"

	"covpipe/internal/pathname"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/watch"
)

// publish puts a step's files in the output folder, where they are not there already.
func (p *plan) publish(ctx context.Context, s *step) error {
	if len(s.result.Published) == 0 {
		return nil
	}
	l := openLedger(ctx, p.output)
	var due []publishedFile
	for _, file := range s.result.Published {
		path := filepath.Join(l.dir, file.Name)
		found := watch.FileDigest(path)
		original := ""
		if file.Original != "" {
			original = pathname.Rel(l.dir, p.env.Abs(file.Original))
		}
		if found == file.Digest && (!l.owns(file.Name, found) || original == l.originals[file.Name]) {
			continue
		}
		if _, err := os.Lstat(path); err == nil && found != file.Digest && (!l.owns(file.Name, found) || l.isLastCopy(file.Name, found)) {
			if err := p.makeRoom(ctx, l, file.Name, l.owns(file.Name, found)); err != nil {
				return err
			}
		}
		l.claim(file, found, original)
		due = append(due, file)
	}
	if due == nil {
		return nil
	}
	if err := l.save(); err != nil {
		return err
	}
	return l.staging(func(temp string) error {
		for _, file := range due {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := file.install(p.store.dir(s.result), temp, l.dir); err != nil {
				return err
			}
		}
		return nil
	})
}

// claim enters a file that is about to be installed. What was found in its place stays ours until then, if it was.
func (l *ledger) claim(file publishedFile, found, original string) {
	ours := []string{file.Digest}
	if l.owns(file.Name, found) {
		ours = append(ours, found)
	}
	l.digests[file.Name] = ours
	if delete(l.originals, file.Name); original != "" {
		l.originals[file.Name] = original
	}
}

// install does not wait for the disk: a corpus has thousands of files, and the next run checks each by its digest.
func (f publishedFile) install(resultDir, temp, output string) error {
	file, err := os.OpenFile(filepath.Join(temp, f.Digest), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, f.Mode)
	if err != nil {
		return err
	}
	path := filepath.Join(output, f.Name)
	if err := errors.Join(unpackFile(file, f.copyIn(resultDir)), file.Close(), os.MkdirAll(filepath.Dir(path), 0o777)); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// makeRoom deals with a file that is in the way. If it is still as covpipe wrote it, it is the last copy of a crashing input.
func (p *plan) makeRoom(ctx context.Context, l *ledger, name string, unedited bool) error {
	path := filepath.Join(l.dir, name)
	if l.digests[name] == nil {
		return fmt.Errorf("%s is in the way, and covpipe has no record of writing it; "+
			"move or remove it, or publish elsewhere with `output` or --output", p.env.Rel(path))
	}
	kept, why := path+".edited", "was edited; your version"
	if unedited {
		kept, why = path+".earlier", "held other crashing inputs; that version"
	}
	for _, err := os.Lstat(kept); err == nil; _, err = os.Lstat(kept) {
		kept += "~"
	}
	zerolog.Ctx(ctx).Warn().Msgf("%s %s is kept as %s", p.env.Rel(path), why, filepath.Base(kept))
	return os.Rename(path, kept)
}

// checkReads refuses a step that would be fed a file which the run then withdraws.
func (p *plan) checkReads(ctx context.Context, s *step) error {
	for _, path := range s.work.Reads {
		name, err := filepath.Rel(p.output, p.env.Abs(path))
		if err == nil && filepath.IsLocal(name) && openLedger(ctx, p.output).owns(name, watch.FileDigest(p.env.Abs(path))) {
			return usagef("`%s` reads %s, which covpipe published and would now replace; copy it to another name, and read that",
				s.name(), path)
		}
	}
	return nil
}

func unpackFile(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	content, err := artifact.Decompress(file)
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = io.Copy(w, content)
	return err
}

// withdraw removes the published files that no current result stands behind.
func (p *plan) withdraw(ctx context.Context) error {
	current := map[string]string{}
	for _, s := range p.steps {
		if p.current(s) {
			for _, file := range s.result.Published {
				current[file.Name] = file.Digest
			}
		}
	}
	l := openLedger(ctx, p.output)
	_ = os.RemoveAll(l.tempDir()) // A killed run may have left it. If it cannot be used, publishing says so.
	before := len(l.digests)
	for name, digests := range l.digests {
		if digests[0] == current[name] {
			continue
		}
		switch found := watch.FileDigest(filepath.Join(l.dir, name)); {
		case l.owns(name, found) && !l.isLastCopy(name, found):
			if err := l.remove(name); err != nil {
				return err
			}
		case found != watch.Absent:
			// It was edited, or must not be lost. The entry lets publish move it aside.
			continue
		}
		delete(l.digests, name)
	}
	if len(l.digests) == before {
		return nil
	}
	return l.save()
}
