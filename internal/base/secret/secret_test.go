package secret

import (
	"errors"
	"os"
	"runtime"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zalando/go-keyring"

	"belay/internal/base/fault"
)

// open returns empty keys on a desktop whose keyring is in memory.
func open(t *testing.T) Keys {
	t.Helper()
	keyring.MockInit()
	t.Setenv("BELAY_KEYRING", "")
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "mock:")
	return Open(t.TempDir())
}

func store(t *testing.T, k Keys, key string, want Place) {
	t.Helper()
	place, err := k.Set("p", key)
	require.NoError(t, err)
	assert.Equal(t, want, place)
}

func expect(t *testing.T, k Keys, wantKey string, wantPlace Place) {
	t.Helper()
	key, place, err := k.Get("p")
	require.NoError(t, err)
	assert.Equal(t, wantKey, key)
	assert.Equal(t, wantPlace, place)
}

func TestEachHomeHasItsOwnKeysInTheKeyring(t *testing.T) {
	one, two := open(t), Open(t.TempDir())
	store(t, one, " sk-1\r\n", Keyring)
	store(t, two, "sk-2", Keyring)
	expect(t, one, "sk-1", Keyring)
	expect(t, two, "sk-2", Keyring)
}

func TestAMovedHomeKeepsItsKeys(t *testing.T) {
	before, after := open(t), Open(t.TempDir())
	store(t, before, "sk-1", Keyring)
	require.NoError(t, os.Rename(before.Path(), after.Path()))
	store(t, before, "sk-2", Keyring)
	expect(t, after, "sk-1", Keyring)
}

func TestARecordWithNoServiceFindsItsKeyByTheHomesPath(t *testing.T) {
	k := open(t)
	require.NoError(t, os.WriteFile(k.Path(), []byte(`{"p": {"place": "keyring"}}`), 0o600))
	require.NoError(t, keyring.Set("Belay ("+k.dir+")", "p", "sk-1"))
	expect(t, k, "sk-1", Keyring)
}

func TestWithoutAKeyringAKeyGoesToAPrivateFile(t *testing.T) {
	for name, spoil := range map[string]func(*testing.T){
		"broken":     func(*testing.T) { keyring.MockInitWithError(errors.New("locked")) },
		"turned off": func(t *testing.T) { t.Setenv("BELAY_KEYRING", "off") },
		"no desktop": func(t *testing.T) {
			if runtime.GOOS != "linux" {
				t.Skip("the keyring needs no D-Bus here")
			}
			t.Setenv("DBUS_SESSION_BUS_ADDRESS", "")
		},
	} {
		t.Run(name, func(t *testing.T) {
			k := open(t)
			spoil(t)
			store(t, k, "sk-1", File)
			expect(t, k, "sk-1", File)
			info, err := os.Stat(k.Path())
			require.NoError(t, err)
			if runtime.GOOS != "windows" {
				assert.Equal(t, os.FileMode(0o600), info.Mode())
			}
		})
	}
}

func TestAKeyThatMovesToTheKeyringLeavesTheFile(t *testing.T) {
	k := open(t)
	keyring.MockInitWithError(errors.New("locked"))
	store(t, k, "sk-1", File)
	keyring.MockInit()
	store(t, k, "sk-2", Keyring)
	data, err := os.ReadFile(k.Path())
	require.NoError(t, err)
	assert.NotContains(t, string(data), "sk-")
}

func TestTheKeyringIsAskedOnlyForAKeyThatItHas(t *testing.T) {
	stored, empty := open(t), Open(t.TempDir())
	store(t, stored, "sk-1", Keyring)
	keyring.MockInitWithError(errors.New("locked"))

	expect(t, empty, "", "")
	place, err := stored.Where("p")
	require.NoError(t, err)
	assert.Equal(t, Keyring, place)
	_, _, err = stored.Get("p")
	assert.ErrorContains(t, err,
		"system keyring: locked. Unlock the keyring, or enter the key again. In a terminal: `belay provider add p`.")
}

func TestAKeyringThatHangsIsGivenUp(t *testing.T) {
	open(t)
	synctest.Test(t, func(t *testing.T) {
		never := make(chan string)
		defer close(never)
		_, err := guarded(func() (string, error) { return <-never, nil })
		assert.ErrorContains(t, err, "did not answer")
	})
}

func TestAKeyThatNoServerCouldAcceptIsRefused(t *testing.T) {
	k := open(t)
	for _, key := range []string{"", " \n", "sk-\n1", "sk-\x001", "sk-1\u200b"} {
		_, err := k.Set("p", key)
		assert.Equal(t, fault.Invalid, fault.CodeOf(err), "%q", key)
	}
	assert.NoFileExists(t, k.Path())
}

func TestADamagedFileIsNamedAndKept(t *testing.T) {
	k := open(t)
	for _, damage := range []string{`{"p": sk-1`, "null"} {
		require.NoError(t, os.WriteFile(k.Path(), []byte(damage), 0o600))
		_, _, getErr := k.Get("p")
		_, setErr := k.Set("p", "sk-2")
		for _, err := range []error{getErr, setErr} {
			assert.EqualError(t, err, k.Path()+" is damaged. Delete it and enter your keys again.")
		}
	}
}
