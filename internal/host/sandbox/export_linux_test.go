package sandbox

import "testing"

// Versions of Landlock to pretend to.
const Oldest, Newest = truncateABI, 1000

var Kernels = map[string]int{"this kernel": Newest, "Linux 6.2": Oldest}

// RefuseBroker plans as if Belay might not look into its descendants.
func RefuseBroker(t *testing.T) {
	realBroker := canBroker
	t.Cleanup(func() { canBroker = realBroker })
	canBroker = func() bool { return false }
}

// Brokered reports whether commands' sockets go through Belay.
func Brokered() bool { return landlockABI() < socketABI && canBroker() }

// Pretend plans as if on a kernel that has at most this version of Landlock,
// and that may refuse a network namespace.
func Pretend(t *testing.T, abi int, namespaces bool) {
	realABI, realNetwork := landlockABI, canOwnNetwork
	t.Cleanup(func() { landlockABI, canOwnNetwork = realABI, realNetwork })
	landlockABI = func() int { return min(abi, realABI()) }
	canOwnNetwork = func() bool { return namespaces && realNetwork() }
}

// OwnSocketsWork reports whether the sandbox tells a command's sockets from others.
func OwnSocketsWork() bool { return landlockABI() >= socketABI || canBroker() }

// OwnServersWork reports whether an offline command has a loopback.
func OwnServersWork() bool { return canOwnNetwork() }
