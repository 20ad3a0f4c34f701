//go:build !linux

package testenv

// SystemVariable names one of Systems.
const SystemVariable = "COVPIPE_TEST_SYSTEM"

// Systems holds only this system, since no other can be imitated here.
var Systems = map[string][]uint32{"unobserved": nil}

// Imitate does nothing here.
func Imitate() {}

// ThisSystem names the kind of system that the machine is.
func ThisSystem() string { return "unobserved" }
