package build

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"covpipe/internal/cc/flags"
	"covpipe/internal/cc/record"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/pathname"
)

// A headerSearch notices a new header that would hide another, or that __has_include would
// find. A compiler lists the files that it read, but not those that it looked for in vain.
type headerSearch struct {
	program *Program

	mu sync.Mutex
	// names holds the headers that each file asks for, and found those of them that each folder has.
	names map[string][]string
	found map[[2]string]string
	// absent lists where the project's own files would find a new header.
	absent []string
}

var (
	headerName = regexp.MustCompile(`include(?:_next)?[ \t(]*["<]([^">\n]+)[">]`)
	// Only the preprocessor can tell which header a macro names, and no compiler lists what an assembler's .incbin or .include reads.
	hiddenName = regexp.MustCompile(
		`(?m)^[ \t]*(#[ \t]*include[ \t]+\w|\.include\b)|__has_include(?:_next)?[ \t]*\([ \t]*\w|\.incbin\b|#[ \t]*embed\b`)
)

// visible identifies which of the headers that the unit's files ask for exist in each folder that it searches.
func (s *headerSearch) visible(u record.Unit, files []string) string {
	options := flags.Parse(slices.Concat(u.Compiler, u.Flags)...)
	folders := slices.Concat([]string{u.Dir}, options.Values(flags.HeaderFolders...), s.program.SystemDirs)
	for _, name := range toolchain.SearchVariables {
		folders = append(folders, filepath.SplitList(os.Getenv(name))...)
	}
	for i, folder := range folders {
		folders[i] = pathname.Abs(u.Dir, folder)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var parts []string
	for _, file := range files {
		parts = append(parts, s.foundIn(filepath.Dir(file), file))
		for _, folder := range folders {
			parts = append(parts, s.foundIn(folder, file))
		}
	}
	return record.Digest(parts...)
}

func (s *headerSearch) foundIn(folder, file string) string {
	found, known := s.found[[2]string{folder, file}]
	if known {
		return found
	}
	ours := !s.program.isSystem(file)
	if _, read := s.names[file]; !read {
		code, _ := os.ReadFile(file) // A file that is gone has changed anyway.
		s.names[file] = nil
		for _, match := range headerName.FindAllSubmatch(code, -1) {
			s.names[file] = append(s.names[file], string(match[1]))
		}
		if ours && hiddenName.Match(code) {
			// A random answer never equals the stored one, so the unit is compiled on every run.
			found = rand.Text()
		}
	}
	for _, name := range s.names[file] {
		if path := pathname.Abs(folder, name); pathname.IsFile(path) {
			found += name + "\n"
		} else if ours && !s.program.isSystem(path) {
			s.absent = append(s.absent, path)
		}
	}
	s.found[[2]string{folder, file}] = found
	return found
}
