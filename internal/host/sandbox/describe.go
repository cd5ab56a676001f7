package sandbox

import "slices"

// Describe says what the sandbox enforces on this system, and what it does not.
func Describe() []string {
	if err := Available(); err != nil {
		return []string{
			"There is no sandbox here: " + err.Error() + ".",
			"Commands and checks can do all that you can, so the auto mode asks before a command that no rule allows.",
		}
	}
	return slices.Concat([]string{
		"Commands write only to the workspace, its Git repository, temporary folders, build caches and the folders " +
			"that you add.",
		"They cannot read Belay's home or the usual credentials, such as ~/.ssh, ~/.aws, keyrings and browser " +
			"profiles.",
	}, describe(), []string{
		"They can read your other files, including ~/.npmrc and any .env or credentials in the workspace.",
		"With the network on, they can reach any address, including servers on this computer.",
	})
}
