package variant

import (
	"regexp"

	"covpipe/internal/cc/objfile"
)

var programStarter = regexp.MustCompile(`^(f?exec[lv]\w*|system|popen|posix_spawnp?|dlm?open)$`)

// EnvFor returns Env, which slows every fork, only if tests need it. They do not if they run
// the variant's binaries directly, and none of those can load or start a part of the original.
func (v *Variant) EnvFor(direct bool) []string {
	if !direct || len(v.Program.Libraries) > 0 {
		return v.Env
	}
	for _, binary := range v.Program.Binaries {
		linkage, err := objfile.ReadLinkage(binary)
		if err != nil {
			return v.Env
		}
		for name := range linkage.Symbols {
			if programStarter.MatchString(name) {
				return v.Env
			}
		}
	}
	return nil
}
