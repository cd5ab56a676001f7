package process

import "slices"

// Listening reports whether any program listens on a TCP port of this computer, and
// whether all that do were started by one of these commands.
func Listening(port int, commands []*Process) (anyone, onlyThey bool) {
	pids, err := listeners(port)
	if err != nil {
		return true, false
	}
	for _, pid := range pids {
		started := slices.ContainsFunc(commands, func(p *Process) bool { return p.Running() && p.tree.has(pid) })
		if !started {
			return true, false
		}
	}
	return len(pids) > 0, len(pids) > 0
}
