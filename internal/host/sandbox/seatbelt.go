//go:build unix

package sandbox

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

const sandboxExec = "/usr/bin/sandbox-exec" // never the one on PATH

// seatbeltBase denies whatever it does not list. That includes the services
// which act for a caller outside its sandbox: launchd, Launch Services, Apple
// events and the pasteboard. Of two rules for one operation, the later wins.
//
// Java's launcher asks about the processor in a way that counts as a write, and
// Chromium's processes find each other through services that they register.
const seatbeltBase = `(version 1)
(deny default)
(allow process-exec process-fork)
(allow signal (target same-sandbox))
(allow process-info* (target same-sandbox))
(allow sysctl-read)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow sysctl-write (sysctl-name "kern.grade_cputype"))
(allow user-preference-read ipc-posix-sem ipc-posix-shm pseudo-tty iokit-get-properties)
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow mach-lookup
  (global-name "com.apple.bsd.dirhelper")
  (global-name "com.apple.cfprefsd.agent")
  (global-name "com.apple.cfprefsd.daemon")
  (global-name "com.apple.FSEvents")
  (global-name "com.apple.logd")
  (global-name "com.apple.PowerManagement.control")
  (global-name "com.apple.system.logger")
  (global-name "com.apple.system.notification_center")
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.opendirectoryd.membership"))
(allow mach-register mach-lookup
  (global-name-prefix "org.chromium.Chromium.MachPortRendezvousServer.")
  (global-name-prefix "com.google.Chrome.MachPortRendezvousServer.")
  (global-name-prefix "com.google.chrome.for.testing.MachPortRendezvousServer.")
  (global-name-prefix "org.chromium.crashpad."))
(deny mach-lookup
  (global-name "com.apple.SecurityServer")
  (global-name "com.apple.securityd")
  (global-name "com.apple.securityd.xpc")
  (global-name "com.apple.secd")
  (global-name "com.apple.security.agent"))
(allow system-socket (socket-domain AF_UNIX))
(allow file-read*)
(allow file-write-data file-ioctl (literal "/dev/ptmx") (subpath "/dev/fd"))
(allow file-write-data file-ioctl (regex #"^/dev/ttys[0-9]+$"))
`

// seatbeltOnline adds what looking up names and checking certificates need.
const seatbeltOnline = `(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow system-socket (socket-domain AF_ROUTE))
(allow system-socket (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))
(allow mach-lookup
  (global-name "com.apple.dnssd.service")
  (global-name "com.apple.networkd")
  (global-name "com.apple.ocspd")
  (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration")
  (global-name "com.apple.trustd.agent"))
`

const seatbeltOffline = `(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
`

// A profile takes its paths as parameters, so no name can change its meaning.
type profile struct {
	text        strings.Builder
	definitions []string
}

// rule adds a rule for each path. Its %s stands for the path.
func (p *profile) rule(format string, paths ...string) {
	for _, value := range paths {
		name := fmt.Sprintf("P%d", len(p.definitions))
		p.definitions = append(p.definitions, "-D"+name+"="+value)
		fmt.Fprintf(&p.text, format+"\n", `(param "`+name+`")`)
	}
}

// seatbeltCommand returns the arguments that run argv under the plan.
func (p Plan) seatbeltCommand(argv []string) []string {
	var out profile
	out.text.WriteString(seatbeltBase)
	if p.Offline {
		out.text.WriteString(seatbeltOffline)
	} else {
		out.text.WriteString(seatbeltOnline)
	}
	// The workspace may lie in a hidden folder, so it comes after them, and the
	// way down to it stays open to stat.
	out.rule("(deny file-read-data (subpath %s))", p.Hidden...)
	out.rule("(allow file-read-data (subpath %s))", p.Readable...)
	out.rule("(allow file-read-data file-write* (subpath %s))", p.Writable...)
	for _, git := range p.Git {
		// Moving .git aside would get round the two rules after this one.
		out.rule("(deny file-write* (literal %s))", git)
		for _, name := range []string{"hooks", "config", "config.worktree", "commondir"} {
			out.rule("(deny file-write* (subpath %s))", path.Join(git, name))
		}
	}
	out.rule("(allow network-bind network-inbound (local unix-socket (subpath %s)))", p.Temp)
	out.rule("(allow network-outbound (remote unix-socket (subpath %s)))", p.Temp)
	return slices.Concat([]string{sandboxExec, "-p", out.text.String()}, out.definitions, []string{"--"}, argv)
}
