package awake

import (
	"bufio"
	"context"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// privateBus starts a bus of the test's own, and takes a name on it.
func privateBus(t *testing.T, variable, name string) *dbus.Conn {
	daemon := exec.CommandContext(t.Context(), "dbus-daemon", "--session", "--nofork", "--print-address")
	out, err := daemon.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, daemon.Start())
	t.Cleanup(func() { _ = daemon.Wait() })
	address, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	t.Setenv(variable, strings.TrimSpace(address))
	bus, err := dbus.Connect(strings.TrimSpace(address), dbus.WithContext(t.Context()))
	require.NoError(t, err)
	_, err = bus.RequestName(name, 0)
	require.NoError(t, err)
	return bus
}

func TestThePortalIsAskedToHoldOffSleepAloneUntilTheEnd(t *testing.T) {
	privateBus(t, "DBUS_SYSTEM_BUS_ADDRESS", "test.Nothing")
	bus := privateBus(t, "DBUS_SESSION_BUS_ADDRESS", "org.freedesktop.portal.Desktop")
	holders := make(chan dbus.Sender, 1)
	require.NoError(t, bus.ExportMethodTable(map[string]any{
		"Inhibit": func(from dbus.Sender, _ string, flags uint32, _ map[string]dbus.Variant) (dbus.ObjectPath, *dbus.Error) {
			assert.EqualValues(t, 4, flags)
			holders <- from
			return "/request", nil
		},
	}, "/org/freedesktop/portal/desktop", "org.freedesktop.portal.Inhibit"))

	ctx, end := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- Keep(ctx) }()
	holder := <-holders
	connected := func() (has bool) {
		assert.NoError(t, bus.BusObject().Call("org.freedesktop.DBus.NameHasOwner", 0, string(holder)).Store(&has))
		return has
	}
	assert.True(t, connected())
	end()
	require.NoError(t, <-ended)
	require.Eventually(t, func() bool { return !connected() }, time.Minute, time.Millisecond)
}
