package sandbox

import "testing"

// macOS has one sandbox, so there is nothing to pretend.
const Oldest, Newest = 0, 0

var Kernels = map[string]int{"this kernel": Newest}

func Pretend(*testing.T, int, bool) {}

func OwnSocketsWork() bool { return true }
