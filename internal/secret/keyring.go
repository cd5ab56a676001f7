package secret

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/zalando/go-keyring"
)

// patience leaves the user time to answer the keyring's prompt for a password.
const patience = 30 * time.Second

// service scopes the keyring's entries, so that two homes never share or
// overwrite a key.
func (k Keys) service() string { return "Belay (" + k.dir + ")" }

func (k Keys) toKeyring(provider, key string) error {
	_, err := guarded(func() (string, error) { return "", keyring.Set(k.service(), provider, key) })
	return err
}

func (k Keys) fromKeyring(provider string) (string, error) {
	return guarded(func() (string, error) { return keyring.Get(k.service(), provider) })
}

func (k Keys) outOfKeyring(provider string) error {
	_, err := guarded(func() (string, error) { return "", keyring.Delete(k.service(), provider) })
	return err
}

// guarded makes a call to the keyring, if there is one. Such a call cannot be
// cancelled, so one that hangs is left behind.
func guarded(call func() (string, error)) (string, error) {
	if err := available(); err != nil {
		return "", err
	}
	type result struct {
		value string
		err   error
	}
	done := make(chan result, 1)
	go func() {
		value, err := call()
		done <- result{value, err}
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-time.After(patience):
		return "", fmt.Errorf("it did not answer within %s", patience)
	}
}

func available() error {
	if os.Getenv("BELAY_KEYRING") == "off" {
		return errors.New("BELAY_KEYRING is off")
	}
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		return nil
	}
	// Given no address, the D-Bus library would start a daemon and leave it running.
	if bus := os.Getenv("DBUS_SESSION_BUS_ADDRESS"); bus == "" || strings.HasPrefix(bus, "autolaunch:") {
		return errors.New("there is no desktop session here")
	}
	return nil
}
