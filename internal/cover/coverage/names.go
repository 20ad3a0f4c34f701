package coverage

import (
	"regexp"

	"github.com/ianlancetaylor/demangle"
)

// nameLimit cuts a name short at 2^12 bytes. Nested templates can make one grow exponentially.
var nameLimit = demangle.MaxLength(12)

func readableName(mangled string) string { return demangle.Filter(mangled, nameLimit) }

var lambdaParameters = regexp.MustCompile(`\{lambda[<(][^#]*#`)

// templateName returns the name that the instances of a template share, or false if the function is not one.
func templateName(mangled string) (string, bool) {
	name := demangle.Filter(mangled, nameLimit, demangle.NoParams, demangle.NoEnclosingParams)
	bare := demangle.Filter(mangled, nameLimit, demangle.NoParams, demangle.NoEnclosingParams, demangle.NoTemplateParams)
	return lambdaParameters.ReplaceAllString(bare, "{lambda#"), bare != name
}
