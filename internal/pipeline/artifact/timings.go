package artifact

import "time"

// Timings are stored apart from the runs, so that the runs are equal whenever the tests do the same.
var Timings = whole(Format[[]time.Duration]{Name: "timings", Version: 1}, same, same)
