package cli

import "os"

// outliveTerminal can do nothing here: Windows ends a process with its console.
func outliveTerminal() <-chan os.Signal { return nil }

const underNohup = false

// suspendSafely has nothing to do: Windows has no Ctrl-Z.
func suspendSafely() {}

func suspendJob() {}

func inForeground(*os.File) bool { return true }
