package main

import _ "covpipe/internal/cc/syntax"
