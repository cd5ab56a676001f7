package sandbox

import (
	"slices"
	"strings"

	"belay/internal/base/text"
)

// What programs print, in lower case, when they meet one of the limits.
var (
	denials = []string{
		"permission denied", "operation not permitted", "eacces:", " eacces", "eperm:", " eperm",
		"read-only file system", "invalid cross-device link",
	}
	networkErrors = []string{
		"network is unreachable", "enetunreach", "could not resolve", "couldn't resolve", "name resolution",
		"eai_again", " enotfound",
		"no such host", "name or service not known", "nodename nor servname", "connection refused", "econnrefused",
		"failed to connect", "couldn't connect", "failed to establish a new connection", "dial tcp", "dial udp",
		"listen tcp",
	}
	socketErrors = []string{
		"cannot connect to the docker daemon", "connect to bus", "connection to your authentication agent",
		"error connecting to agent",
		"cannot open display", "can't open display", "no gpg-agent", "can't connect to the gpg-agent",
	}
	socketWords      = []string{".sock", "socket", "dial unix", "listen unix", "connect", "dbus", "d-bus"}
	credentialErrors = []string{"permission denied (publickey", "host key verification failed", "gpg failed to sign"}
	credentialWords  = []string{
		"/.ssh", "/.gnupg", "/.aws", "/.azure", "/.kube", "/.docker", "/gcloud", "/.config/gh", ".netrc", "credentials",
		"keychain", "keyring",
	}
)

const (
	aboutNetwork = "The sandbox has the network switched off, so a command can reach neither other hosts nor, as " +
		"a rule, servers that it did not start."
	aboutSockets = "The sandbox does not let commands use other programs' local sockets, such as those of Docker, " +
		"the desktop bus and ssh-agent."
	aboutCredentials = "The sandbox does not let commands use the user's credentials, such as SSH and GPG keys and " +
		"cloud logins."
	aboutPrivileges = "The sandbox does not let commands gain privileges, as sudo does."
	aboutGit        = "The sandbox may not let commands change Git's hooks or settings, or another repository."
	aboutNesting    = "macOS does not let a command start a sandbox inside this one. Switch the tool's own off, as " +
		"with swift build --disable-sandbox or Chromium's --no-sandbox."
	aboutServices = "The sandbox does not let commands register system services or use most of them."
	aboutFiles    = "The sandbox lets commands write only to the workspace, temporary folders and build caches, " +
		"and hides Belay's home and the user's credentials."
)

// Explain says what is not allowed if a failed command's output looks like the
// sandbox's doing, and otherwise returns "". It is a guess: the kernel's errors
// do not say who refused.
func (p Policy) Explain(output string) string {
	// The last error is the likeliest to have ended the command.
	for _, line := range slices.Backward(strings.Split(output, "\n")) {
		if sentence := p.explainLine(line); sentence != "" {
			return sentence
		}
	}
	return ""
}

func (p Policy) explainLine(line string) string {
	lower := strings.ToLower(line)
	has := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(lower, phrase) })
	}
	denied := has(denials...)
	switch {
	case testTitle().MatchString(line):
		return ""
	case has("sandbox_apply", "sandbox initialization failed"):
		return aboutNesting
	case denied && has("bootstrap_check_in", "bootstrap_look_up"):
		return aboutServices
	case has("no new privileges", "must be owned by uid 0"):
		return aboutPrivileges
	case has(socketErrors...), denied && has(".sock", "unix"):
		return aboutSockets
	case p.Offline && (has(networkErrors...) || denied && has(socketWords...)):
		return aboutNetwork
	case has(credentialErrors...), denied && has(credentialWords...):
		return aboutCredentials
	case !denied, has("sh: ") && has(": ./"): // a script of the workspace's that is not executable
		return ""
	case has(socketWords...):
		return aboutSockets
	case has(".git/"):
		return aboutGit
	case p.namesOnlyWorkspace(line): // so it is the file's own mode that refuses
		return ""
	}
	return aboutFiles
}

var (
	// testTitle matches the lines on which test runners name a test, which may be about an error.
	testTitle    = text.LazyRegexp(`^\s*(✓|✔|√|ok \d|--- PASS|=== RUN|# Subtest)|\bPASSED\b|\.\.\. ok$`)
	absolutePath = text.LazyRegexp(`(?:^|[\s'"‘(])(/[^\s'"’:,)]+)`)
)

func (p Policy) namesOnlyWorkspace(line string) bool {
	paths := absolutePath().FindAllStringSubmatch(line, -1)
	return len(paths) > 0 && !slices.ContainsFunc(paths, func(match []string) bool {
		return !Contains(p.Workspace, resolved(match[1]))
	})
}
