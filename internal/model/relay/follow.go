package relay

import (
	"errors"
	"reflect"
)

// errChanged ends an exchange whose members are no longer those of the settings.
var errChanged = errors.New("the settings have changed")

// current returns the choice as the settings have it now. It is the same pointer
// for as long as they give the same members.
func (r *Relay) current() (*Choice, error) {
	if r.Settings == nil {
		return &r.Choice, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.latest == nil {
		r.latest = &r.Choice
	}
	configured, err := r.Settings()
	if err != nil {
		return nil, err
	}
	if !reflect.DeepEqual(configured, r.latest.configured) {
		r.latest = new(Choose(configured, r.known, r.cacheKey))
		r.Keys.forgetKept()
	}
	return r.latest, nil
}

// outdated reports whether the settings have changed since the exchange began.
func (x *exchange) outdated() bool {
	now, _ := x.current() // the next exchange reports a failure
	return now != x.Choice
}
