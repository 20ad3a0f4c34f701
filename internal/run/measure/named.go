package measure

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"covpipe/internal/pathname"
	"covpipe/internal/run/trace"
	"covpipe/internal/suite"
	"covpipe/internal/text"
	"covpipe/internal/warning"
	"covpipe/internal/watch"
)

// maxWarnings bounds the missing files that are warned of one by one.
const maxWarnings = 20

// maxAbsent bounds the arguments that are watched in case they become files.
const maxAbsent = 10_000

// likeFileName asks for a folder or an extension, which leaves out numbers and plain words.
var likeFileName = regexp.MustCompile(`^[\pL\d_./][\pL\d_./ -]*(/[\pL\d_-]+|\.\pL\w*)$`)

// eachWord visits every word of a test's commands that may be a path, with the folder that it starts from.
func (id *identifier) eachWord(t *suite.Test, visit func(dir, word string)) {
	if t.Program == "" && len(t.Args)+len(id.Args)+len(t.Setup)+len(t.Cleanup) == 0 {
		return // This is the usual test of a large suite.
	}
	for _, step := range t.Steps() {
		dir := id.folder(step)
		words := append(step.Argv(), step.Mentions(dir)...)
		if step.Program == "" {
			words = append(words[1:], id.Args...)
		}
		for _, arg := range words {
			for _, word := range pathsIn(arg) {
				visit(dir, word)
			}
			if len(arg) > len("-f") && arg[0] == '-' && arg[1] != '-' {
				visit(dir, arg[len("-f"):])
			}
		}
	}
}

// addFiles adds the content of the files and folders that a test names.
func (id *identifier) addFiles(ctx context.Context, t *suite.Test) {
	id.eachWord(t, func(dir, word string) {
		digest := ""
		if id.mayExist(dir, word) {
			digest = id.digest(pathname.Abs(dir, word))
		}
		if digest == "" && len(id.absent) < maxAbsent && likeFileName.MatchString(word) {
			id.absent[pathname.Abs(dir, word)] = true
		}
		id.add(digest)
	})
	if t.StdinFile != "" {
		id.add(id.stdinDigest(ctx, t))
	}
	for _, path := range id.paths(t) {
		id.named[path].Tests++
	}
}

// paths lists the files that a test names. Once the keys are made, it is safe for concurrent use.
func (id *identifier) paths(t *suite.Test) (paths []string) {
	if len(id.named) == 0 {
		return nil
	}
	add := func(dir, word string) {
		if path := pathname.Abs(dir, word); id.named[path] != nil && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	id.eachWord(t, add)
	add(id.dir, t.StdinFile)
	return paths
}

func (id *identifier) mayExist(dir, path string) bool {
	first, _, _ := strings.Cut(path, "/")
	if first == "" || first == "." || first == ".." {
		return path != ""
	}
	if id.listings[dir] == nil {
		id.listings[dir] = map[string]bool{}
		entries, _ := os.ReadDir(dir) // A test that cannot enter it will say so.
		for _, entry := range entries {
			id.listings[dir][entry.Name()] = true
		}
	}
	return id.listings[dir][first]
}

func (id *identifier) stdinDigest(ctx context.Context, t *suite.Test) string {
	path := id.stdinFile(*t)
	source, shown := text.Printable(t.Source), text.Printable(path)
	if pathname.IsDir(path) {
		if id.folders[path] == "" {
			warning.Addf(ctx, "%s: %s is a folder, so tests that read it get no input", source, shown)
			id.folders[path] = watch.Digest(path, id.own...)
		}
		return "a folder"
	}
	if digest := id.digest(path); digest != "" {
		id.named[path].Stdin = true
		return digest
	}
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return "not a plain file"
	}
	if !id.absent[path] {
		id.absent[path] = true
		id.missing++
		if id.missing <= maxWarnings {
			warning.Addf(ctx, "%s: the input file %s is missing, so tests that read it are unmeasured", source, shown)
		}
	}
	return ""
}

// digest identifies the content of a file or folder of the user's, and is empty for anything else.
func (id *identifier) digest(path string) string {
	switch {
	case id.named[path] != nil:
		return id.named[path].Digest
	case id.folders[path] != "":
		return id.folders[path]
	case !id.isData(path):
		return ""
	case !pathname.IsDir(path):
		id.named[path] = &trace.Named{Digest: watch.Digest(path)}
		return id.named[path].Digest
	case pathname.Within(path, id.own...):
		return "" // A folder of the build changes with every build. What a test reads there is in its trace.
	}
	id.folders[path] = watch.Digest(path, id.own...)
	return id.folders[path]
}

// inputs lists the files and folders that tests name. It leaves out those that the tests have made, which are their output.
func (id *identifier) inputs() []string {
	inputs := slices.AppendSeq(slices.Collect(maps.Keys(id.named)), maps.Keys(id.folders))
	for path := range id.absent {
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			inputs = append(inputs, path)
		}
	}
	return inputs
}

// inCorpus returns a function that reports whether a path is the file of a test.
// It lists those files only once a test has written in one of their folders.
func (id *identifier) inCorpus(s suite.Suite) func(path string) bool {
	folders := map[string]bool{}
	for folder := range id.corpusFolders {
		folders[pathname.Abs(id.program.Root, folder)] = true
	}
	files := sync.OnceValue(func() map[string]bool {
		files := map[string]bool{}
		for t := range s.Tests { // An error has stopped the making of the keys already.
			files[id.corpusFile(t)] = true
		}
		return files
	})
	return func(path string) bool { return folders[filepath.Dir(path)] && files()[path] }
}
