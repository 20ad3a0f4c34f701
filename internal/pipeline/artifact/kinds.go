package artifact

import (
	"time"

	"covpipe/internal/cc/build"
	"covpipe/internal/goal/verify"
	"covpipe/internal/setcover"
)

// The kinds that are one value. Fields are stored by name: adding one keeps the
// version, while renaming one needs a new version and a migration.
var (
	Build        = whole[*build.Program]("build", 1)
	Selection    = whole[setcover.Selection]("selection", 1)
	Verification = whole[*verify.Result]("verification", 1)
	// Timings are apart from the runs, which are thus equal whenever the tests do the same.
	Timings = whole[[]time.Duration]("timings", 1)
)
