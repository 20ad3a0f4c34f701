// Command covpipe shrinks a C or C++ test suite while keeping its coverage.
package main

import "covpipe/cli"

func main() { cli.Main() }
