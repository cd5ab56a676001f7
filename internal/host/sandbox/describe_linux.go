package sandbox

func describe() []string {
	var lines []string
	abi := landlockABI()
	const others = "They cannot connect to other programs' local sockets, such as the desktop bus, ssh-agent or Docker. "
	switch {
	case abi >= socketABI:
		lines = append(lines, others+"A command's own sockets work.")
	case canBroker():
		lines = append(lines, others+"Their own work, but before Linux 7.1 local datagram sockets and 32-bit programs "+
			"do not.")
	default:
		lines = append(lines, others+"Their own fail too, as do 32-bit programs: this kernel is older than 7.1, and "+
			"does not let Belay look into the programs that it starts.")
	}
	if canOwnNetwork() {
		lines = append(lines,
			"With the network off, a command reaches only the servers that it starts itself, and 32-bit programs do "+
				"not run.")
	} else {
		lines = append(lines,
			"With the network off, a command cannot use even its own servers on localhost, because this system does "+
				"not let Belay make a private network.")
	}
	if abi < scopeABI {
		lines = append(lines, "They can stop your other programs. Preventing that needs Linux 6.12.")
	}
	if abi < truncateABI {
		lines = append(lines, "They can empty any file that you may write. Preventing that needs Linux 6.2.")
	}
	return append(lines,
		"They can change the hooks and settings of the workspace's Git repository.",
		"They can list the names of hidden files, and change the modes and times of any of your files.")
}
